package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestPages follows each page from top to bottom, all on one sandbox.
func TestPages(t *testing.T) {
	t.Parallel()
	for _, p := range pages(t) {
		if len(p.blocks) == 0 {
			continue
		}
		t.Run(p.path, func(t *testing.T) {
			t.Parallel()
			r := newReader(t, p)
			for i, b := range p.blocks {
				r.follow(b)
				// Files that stand in a row may need each other.
				if i+1 == len(p.blocks) || !p.blocks[i+1].isFile() {
					r.load()
				}
			}
		})
	}
}

func (b block) isFile() bool { return b.kind == "yaml" || b.kind == "diff" }

func (r *reader) follow(b block) {
	switch b.kind {
	case "yaml":
		r.Write(r.fileOf(b), r.own(b.text))
	case "diff":
		r.Edit(r.fileOf(b), r.own(side(b.text, "-")), r.own(side(b.text, "+")))
	case "console", "sh", "given":
		for _, c := range b.commands() {
			r.run(c, b.kind == "console")
		}
	case "sh elsewhere": // TestCommandsExist has it.
	case "text": // A picture.
	case "mermaid":
		checkDiagram(r.T, b.text)
	default:
		r.T.Fatalf("no test covers a block of the kind %q; docs/development.md lists the kinds:\n%s", b.kind, b.text)
	}
}

var (
	fileComment = regexp.MustCompile(`^# (\S+/\S+)\n`)
	exitComment = regexp.MustCompile(`# exits (\d+)$`)
	// These build and test the project, and so cannot be run by its tests.
	projectWork = regexp.MustCompile(`^(make |go |\.ci/run)`)
	otherHost   = regexp.MustCompile(`://|@|example\.com`)
)

// fileOf returns the path in a block's first line, and notes that the file is yet to be loaded.
func (r *reader) fileOf(b block) string {
	m := fileComment.FindStringSubmatch(r.own(b.text))
	if m == nil {
		r.T.Fatalf("this block must open with its file, as in # clusters/prod.yaml:\n%s", b.text)
	}
	r.written = append(r.written, m[1])
	return m[1]
}

// side is the text before a diff, for "-", or after it, for "+".
func side(diff, sign string) (text string) {
	for line := range strings.Lines(diff) {
		if line[:1] == " " || line[:1] == sign {
			text += line[1:]
		}
	}
	return text
}

// load wants lint to pass, and to name each new file once that is broken. So the file was read.
func (r *reader) load() {
	if len(r.written) > 0 {
		r.Run("lint").Want(0, " 0 errors")
	}
	for _, file := range r.written {
		content, err := os.ReadFile(filepath.Join(r.Dir, file))
		r.Must(err)
		r.Write(file, "[")
		r.Run("lint").Want(1, file)
		r.Write(file, string(content))
	}
	r.written = nil
}

func (r *reader) run(c command, compare bool) {
	if projectWork.MatchString(c.line) {
		return
	}
	if otherHost.MatchString(c.line) {
		r.T.Fatalf("%s names another host: mark its block as sh elsewhere", c.line)
	}
	if line, found := strings.CutSuffix(c.line, " &"); found {
		r.background(r.own(line))
		return
	}
	var status int
	if m := exitComment.FindStringSubmatch(c.line); m != nil {
		status, _ = strconv.Atoi(m[1])
	}
	output := r.shell(r.own(c.line)).Want(status).Out
	if actual := linesOf(r.shown(output)); compare && !matches(c.output, actual) {
		r.T.Errorf("$ %s\n%s\n\nbut the page shows:\n%s", c.line, strings.Join(actual, "\n"), strings.Join(c.output, "\n"))
	}
}

var arrow = regexp.MustCompile(`--+>|&`)

// checkDiagram wants every node to be a package.
func checkDiagram(t testing.TB, diagram string) {
	kind, body, _ := strings.Cut(diagram, "\n")
	if strings.HasPrefix(kind, "stateDiagram") {
		checkStates(t, body)
		return
	}
	for name := range strings.FieldsSeq(arrow.ReplaceAllString(body, " ")) {
		if _, err := os.Stat(filepath.Join(root, "pkg", "internal", name)); err != nil {
			t.Errorf("the diagram has %s, which is no package: %v", name, err)
		}
	}
}

// checkStates wants the labels that are not in brackets to be the decisions that change course, and all of them.
func checkStates(t testing.TB, diagram string) {
	source, err := os.ReadFile(filepath.Join(root, "pkg/internal/engine/decide/decision.go"))
	if err != nil {
		t.Fatal(err)
	}
	found := func(pattern, text string) (words []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			words = append(words, match[1])
		}
		slices.Sort(words)
		return slices.Compact(words)
	}
	changing := string(source[strings.Index(string(source), "Adopt Kind"):])
	drawn := found(`: ([^(\n].*)`, diagram)
	kinds := found(`Kind = "(.*)"`, changing)
	if !slices.Equal(drawn, kinds) {
		t.Errorf("the diagram has the decisions %q, and the engine %q", drawn, kinds)
	}
}
