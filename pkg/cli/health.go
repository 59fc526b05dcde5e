package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
)

type healthView struct {
	Objects []objectHealth `json:"objects"`
}

type objectHealth struct {
	Installation string `json:"installation,omitempty"`
	Kind         string `json:"kind"`
	Namespace    string `json:"namespace,omitempty"`
	Name         string `json:"name"`
	State        string `json:"state"`
	Reason       string `json:"reason"`
	By           string `json:"by"`
}

func (v *healthView) add(installation string, id object.ID, result health.Result) {
	by := "Kubernetes' own status"
	if id.Custom() {
		by = "the conventions"
	}
	by = cmp.Or(result.By, by)
	v.Objects = append(v.Objects, objectHealth{
		Installation: installation, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name,
		State: result.State.String(), Reason: cmp.Or(result.Message, "is healthy by "+by), By: by,
	})
}

func newHealth() *cobra.Command {
	var connection connectionFlags
	var format outputFlag
	var files []string
	var policy rules.Policy
	cmd := &cobra.Command{
		Use:   "health [PRODUCT...]",
		Short: "Show whether each object is healthy, and what says so",
		Example: `  hopwise health shop
  kubectl get database main -o yaml | hopwise health -f - --healthy 'object.status.phase == "Up"'`,
		RunE: func(cmd *cobra.Command, names []string) error {
			view := &healthView{Objects: []objectHealth{}}
			var err error
			switch {
			case len(files) > 0 && len(names) > 0:
				return usagef("give products or -f, and not both")
			case len(files) > 0:
				err = view.judgeFiles(cmd, files, policy)
			case policy.Healthy+policy.Failed != "":
				return usagef("--healthy and --failed are tried on files; add -f")
			default:
				err = view.judgeInstallations(cmd.Context(), &connection, names)
			}
			if err != nil {
				return err
			}
			return format.print(cmd.OutOrStdout(), view, view.print)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&files, "file", "f", nil, "judge the objects in this file, with no cluster; - is the standard input")
	flags.StringVar(&policy.Healthy, "healthy", "", "with -f, CEL to try as a rule's healthy")
	flags.StringVar(&policy.Failed, "failed", "", "with -f, CEL to try as a rule's failed")
	connection.register(cmd)
	format.register(cmd)
	return cmd
}

func (v *healthView) judgeInstallations(ctx context.Context, connection *connectionFlags, names []string) error {
	client, err := connection.connect(ctx)
	if err != nil {
		return err
	}
	installations, err := connection.installations(ctx, names)
	if err != nil {
		return err
	}
	readOnly := client.Guarded(func() error { return errors.New("health does not write") })
	e, err := engine.New(ctx, readOnly, connection.engineOptions(nil))
	if err != nil {
		return err
	}
	for _, installation := range installations {
		objects, err := e.Verdicts(ctx, installation)
		if err != nil {
			return fmt.Errorf("%s: %w", installation.Name, err)
		}
		for _, o := range objects {
			v.add(installation.Name, o.ID, o.Result)
		}
	}
	return nil
}

func (v *healthView) judgeFiles(cmd *cobra.Command, files []string, policy rules.Policy) error {
	var objects []*unstructured.Unstructured
	for _, file := range files {
		docs, err := readObjects(file, cmd.InOrStdin())
		if err != nil {
			return err
		}
		for _, doc := range docs {
			objects = append(objects, &doc.Unstructured)
		}
	}
	ctx := cmd.Context()
	now := time.Now()
	survey := workload.Among(objects, now)
	for _, u := range objects {
		id := object.IDOf(u)
		result, err := policy.Health(ctx, u, time.Time{}, expr.Vars{Now: now})
		if err != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
		if id.Custom() && policy.Evidence(ctx, u) != rules.NoStatus {
			result = survey.Judge(u, result)
		}
		v.add("", id, result)
	}
	return nil
}

func readObjects(file string, stdin io.Reader) ([]*manifest.Doc, error) {
	read := func() ([]byte, error) { return os.ReadFile(file) }
	if file == "-" {
		file = "the standard input"
		read = func() ([]byte, error) { return io.ReadAll(stdin) }
	}
	data, err := read()
	if err != nil {
		return nil, fmt.Errorf("%w\n  give -f a file of objects, as kubectl get -o yaml writes it", err)
	}
	docs, err := manifest.Parse(file, data)
	if err == nil && len(docs) == 0 {
		err = fmt.Errorf("%s has no objects\n  give -f a file as kubectl get -o yaml writes it", file)
	}
	return docs, err
}

func (v *healthView) print(w io.Writer) {
	if len(v.Objects) == 0 {
		fmt.Fprintln(w, "nothing is installed")
		return
	}
	rows := [][]string{{"NAME", "OBJECT", "STATE", "BY", "REASON"}}
	for _, o := range v.Objects {
		reason := o.Reason
		if reason == "is healthy by "+o.By {
			reason = ""
		}
		name := o.Kind + " " + path.Join(o.Namespace, o.Name)
		rows = append(rows, []string{o.Installation, terminal.Line(name), o.State, o.By, terminal.Line(reason)})
	}
	if v.Objects[0].Installation == "" {
		for i := range rows {
			rows[i] = rows[i][1:]
		}
	}
	terminal.Table(w, rows)
}
