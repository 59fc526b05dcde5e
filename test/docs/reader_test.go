package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"hopwise.dev/hopwise/test/gitserver"
	"hopwise.dev/hopwise/test/internal/harness"
)

// statusRepository stands, in docs/fleet.md, for a git server on loopback.
const statusRepository = "https://git.example.com/fleet-status.git"

// reader is someone who follows one page, in a terminal.
type reader struct {
	*harness.World
	// terminal is a folder that keeps the shell's variables and its place, from one command to the next.
	terminal string
	// written lists the files that lint has not yet loaded.
	written []string
	// job is what runs in the background.
	job *harness.Process
	// Pages share a cluster, so each has its own name for shop and its own state namespace.
	// own puts those into the page's text, and shown takes them out of the output.
	own, shown func(string) string
}

func newReader(t *testing.T, p page) *reader {
	w := harness.New(t)
	project, err := filepath.Abs(root)
	w.Must(err)
	ownName := regexp.MustCompile(`\b` + w.NS + `\b`)
	r := &reader{
		World: w,
		own:   strings.NewReplacer("shop", w.NS, "hopwise-system", w.State).Replace,
		shown: func(text string) string {
			text = strings.ReplaceAll(text, " --state-namespace "+w.State, "") // The reader has the default.
			return ownName.ReplaceAllString(strings.ReplaceAll(text, w.State, "hopwise-system"), "shop")
		},
		terminal: t.TempDir(),
	}
	w.Must(os.WriteFile(filepath.Join(r.terminal, "variables"), fmt.Appendf(nil, profile, w.Sandbox.Bin(""), t.TempDir()), 0o600))
	switch {
	case p.path == "docs/tutorial.md":
		w.Copy(filepath.Join(project, "docs", "charts"), "docs/charts")
	case p.path == "docs/moving-in.md":
		r.startFromOtherTools(project)
	case strings.HasPrefix(p.path, "examples/"):
		w.Copy(filepath.Join(project, "examples"), "examples")
	case p.path == "docs/fleet.md":
		own := r.own
		status := gitserver.ForReports(t)
		r.own = func(text string) string { return own(strings.ReplaceAll(text, statusRepository, status.URL)) }
		r.startFromShop(project)
	default:
		r.startFromShop(project)
	}
	return r
}

// startFromShop commits the demo's repository, in which the cluster prod runs shop 1.0.0.
func (r *reader) startFromShop(project string) {
	r.Copy(filepath.Join(project, "releases", "shop"), "releases/"+r.NS)
	r.Copy(filepath.Join(project, "releases", "hopwise"), "releases/hopwise")
	r.Edit("releases/"+r.NS+"/product.yaml", "namespace: shop", "namespace: $NS")
	r.Write("clusters/prod.yaml", "products:\n  $NS:\n    version: 1.0.0\n")
	r.Commit()
}

// profile keeps out the home folder and git settings of whoever runs the tests.
const profile = `export PATH=%q:$PATH HOME=%q GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_NAME=reader GIT_{AUTHOR,COMMITTER}_EMAIL=reader@example.com
`

// prologue takes the terminal's folder as its argument.
const prologue = `. "$1/variables"; trap 'printf %s "$PWD" >"$1/place"' EXIT; set -o pipefail; exec 2>&1; `

// shell runs a line in bash, with standard error in its place among the output.
func (r *reader) shell(line string) harness.Result {
	switch {
	case line == "kill %1":
		return r.job.Signal(syscall.SIGTERM)
	case strings.HasPrefix(line, "export "):
		line += "\n" + `export -n PWD; export -p >"$1/variables"`
	}
	result := r.Exec("bash", "-c", prologue+line, "bash", r.terminal)
	place, err := os.ReadFile(filepath.Join(r.terminal, "place"))
	r.Must(err)
	r.Dir = string(place)
	return result
}

// background starts a line that a later "kill %1" ends.
func (r *reader) background(line string) {
	r.job = r.Start("bash", "-c", prologue+"exec "+line, "bash", r.terminal)
}
