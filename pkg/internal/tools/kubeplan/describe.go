package kubeplan

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/tools/review/output"
)

func (s Step) String() string {
	text := fmt.Sprintf("%s %s -> %s", cmp.Or(s.Name, "Kubernetes"), s.From, s.To)
	switch caveats := strings.Join(s.Caveats, "; "); {
	case s.Verdict != plan.Supported:
		text += fmt.Sprintf(" (%s: %s)", s.Verdict, caveats)
	case caveats != "":
		text += " (" + caveats + ")"
	}
	return text
}

func (p *Plan) heading(w *way) string {
	const namedClusters = 10
	finding := "the way to"
	if len(w.Obstacles) > 0 {
		finding = "no way to"
	} else if len(w.Steps) == 0 {
		finding = "nothing to do for"
	}
	return fmt.Sprintf("%s: %s Kubernetes %s", terminal.Some(w.clusters, namedClusters), finding, p.Kubernetes)
}

// Text writes the plan for a terminal.
func (p *Plan) Text(out io.Writer) {
	for i, w := range p.groups {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, terminal.Line(p.heading(w)))
		rows := [][]string{{"PRODUCT", "VERSION", "VERDICT", "REASON"}}
		for _, product := range w.Products {
			rows = append(rows, []string{product.Name, product.Version, string(product.Verdict), terminal.Line(product.Reason)})
		}
		terminal.Table(out, rows)
		for n, step := range w.Steps {
			fmt.Fprintf(out, "%d. %s\n", n+1, terminal.Line(step.String()))
		}
		for _, obstacle := range w.Obstacles {
			fmt.Fprintln(out, terminal.Indent(obstacle.Message, "  "))
			for _, command := range obstacle.Fetch {
				fmt.Fprintln(out, "  run:", terminal.Line(command))
			}
		}
	}
}

// Markdown writes the plan for an issue or a pull request.
func (p *Plan) Markdown(out io.Writer) {
	for _, w := range p.groups {
		fmt.Fprintf(out, "## %s\n\n| Product | Version | Verdict | Reason |\n| --- | --- | --- | --- |\n", output.Prose(p.heading(w)))
		for _, product := range w.Products {
			fmt.Fprintf(out, "| %s | %s | %s | %s |\n",
				output.Prose(product.Name), output.Prose(product.Version), product.Verdict, output.Prose(product.Reason))
		}
		fmt.Fprintln(out)
		for n, step := range w.Steps {
			fmt.Fprintf(out, "%d. %s\n", n+1, output.Prose(step.String()))
		}
		for _, obstacle := range w.Obstacles {
			fmt.Fprintf(out, "- %s\n", output.Prose(obstacle.Message))
			for _, command := range obstacle.Fetch {
				fmt.Fprintf(out, "  - run %s\n", output.Prose(command))
			}
		}
		fmt.Fprintln(out)
	}
}
