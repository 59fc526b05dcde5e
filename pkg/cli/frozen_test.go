package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
	"hopwise.dev/hopwise/pkg/internal/tools/kubeplan"
	"hopwise.dev/hopwise/pkg/internal/tools/lint"
	"hopwise.dev/hopwise/pkg/internal/tools/promote"
	"hopwise.dev/hopwise/pkg/internal/tools/review"
	"hopwise.dev/hopwise/pkg/internal/tools/update"
	"hopwise.dev/hopwise/test/frozen"
)

func TestPromisedCommands(t *testing.T) { frozen.Hold(t, "commands.txt", commandsOf(newRoot())) }

func commandsOf(cmd *cobra.Command) []string {
	lines := []string{strings.Join(append([]string{cmd.CommandPath()}, arguments(cmd)...), " ")}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		values := []string{flag.Value.Type()}
		if format, ok := flag.Value.(*outputFlag); ok {
			values = format.choices
		}
		for _, value := range values {
			lines = append(lines, fmt.Sprintf("%s --%s=%s", cmd.CommandPath(), flag.Name, value))
		}
		if flag.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s -%s is --%s", cmd.CommandPath(), flag.Shorthand, flag.Name))
		}
	})
	for _, child := range cmd.Commands() {
		lines = append(lines, commandsOf(child)...)
	}
	return lines
}

func TestPromisedJSON(t *testing.T) {
	var keys []string
	for command, output := range map[string]any{
		"plan": products[planView]{}, "apply": products[status.Report]{}, "status": products[status.Report]{},
		"status --all-contexts": fleetView{}, "history": products[historyView]{}, "render --base": review.Review{},
		"lint": lint.Report{}, "rehearse": rehearsalView{}, "version": versionView{}, "health": healthView{},
		"status --fleet": fleet.Fleet{}, "trust": trustView{}, "promote": products[promote.Decision]{},
		"outdated": products[update.Lag]{}, "update": products[update.Change]{}, "plan --kubernetes": kubeplan.Plan{},
		"images": imagesView{},
	} {
		keys = append(keys, keysOf(command+": ", reflect.TypeOf(output))...)
	}
	frozen.Hold(t, "json.txt", keys)
}

// keysOf returns the path and type of each value within t, as in ".products[].name string".
func keysOf(path string, t reflect.Type, within ...reflect.Type) (keys []string) {
	switch {
	case slices.Contains(within, t):
		return []string{path + " " + t.Name()}
	case t.Kind() == reflect.Pointer:
		return keysOf(path, t.Elem(), within...)
	case t.Kind() == reflect.Slice:
		return keysOf(path+"[]", t.Elem(), within...)
	case t.Kind() != reflect.Struct:
		return []string{path + " " + t.Kind().String()}
	case t.Implements(reflect.TypeFor[json.Marshaler]()):
		return []string{path + " " + strings.ToLower(t.Name())}
	}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && name == "":
			keys = append(keys, keysOf(path, field.Type, within...)...)
		case field.IsExported() && name != "-":
			keys = append(keys, keysOf(path+"."+cmp.Or(name, field.Name), field.Type, append(within, t)...)...)
		}
	}
	return keys
}
