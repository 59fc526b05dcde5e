package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// outputFlag is -o. The first of its choices is the default.
type outputFlag struct {
	choices []string
	value   string
}

func (f *outputFlag) register(cmd *cobra.Command, choices ...string) {
	f.choices = choices
	if len(choices) == 0 {
		f.choices = []string{"text", "json", "yaml"}
	}
	f.value = f.choices[0]
	cmd.Flags().VarP(f, "output", "o", "one of "+strings.Join(f.choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(f.choices, cobra.ShellCompDirectiveNoFileComp))
}

func (f *outputFlag) String() string { return f.value }
func (f *outputFlag) Type() string   { return "format" }

func (f *outputFlag) Set(value string) error {
	if !slices.Contains(f.choices, value) {
		return fmt.Errorf("use one of %s", strings.Join(f.choices, ", "))
	}
	f.value = value
	return nil
}

// print writes data as JSON or YAML, and in any other format calls text.
func (f *outputFlag) print(w io.Writer, data any, text func(io.Writer)) error {
	switch f.value {
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(data)
	case "yaml":
		encoded, err := yaml.Marshal(data)
		if err == nil {
			_, err = w.Write(encoded)
		}
		return err
	}
	buffered := bufio.NewWriter(w)
	text(buffered)
	return buffered.Flush()
}

// products is the outer object of plan's, status's and history's JSON.
type products[T any] struct {
	Products []T `json:"products"`
}

func listOf[T any](items []T) products[T] { return products[T]{append([]T{}, items...)} }

// about puts an installation's name in front of a message, and indents the rest of it.
func about(name, message string) string {
	if strings.HasPrefix(message, name+": ") { // The errors of a path already start with the name.
		return terminal.Text(message)
	}
	return name + ": " + terminal.Indent(message, "  ")
}
