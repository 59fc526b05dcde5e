// Package imports guards which of the program's packages may use what.
package imports

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "hopwise.dev/hopwise/"

// layers make data flow one way: a package imports only those of its own folder, and of earlier ones.
var layers = []string{"api", "model", "repo", "plan", "kube", "engine", "agent", "tools", "cli", "cmd"}

// pure packages compute values from values. Neither they nor any package of ours that they
// import, however indirectly, may import what reaches a cluster, a disk or a network.
const pure = "api model/crd model/expr model/fields model/health model/object model/podstate model/problem model/reaction model/secret " +
	"model/rules model/version model/window repo/catalog repo/sops repo/yamlfile plan engine/record engine/decide engine/status engine/step " +
	"engine/report engine/requeue tools/graph tools/lint tools/promote tools/review"

var impure = regexp.MustCompile(`^(k8s\.io/client-go/|(os|os/exec|net|net/http)$)`)

// renderingChild starts processes of this same program, which compute values from values, and reach only their parent.
const renderingChild = "plan/render/child"

// typesOnly is the part of client-go that is only a table of Kubernetes' types.
const typesOnly = "k8s.io/client-go/kubernetes/scheme"

// owners has the only packages that may import a library, or anything below it.
var owners = map[string]string{
	"sigs.k8s.io/cli-utils":    "kube/applier model/health plan/order",
	"github.com/go-git":        "repo/source",
	"helm.sh/helm":             "plan/render/chart tools/upstream tools/importer",
	"sigs.k8s.io/kustomize":    "plan/render/kustomize",
	"github.com/google/cel-go": "model/expr",
	"github.com/prometheus":    "agent/metrics engine/promql",
	"github.com/spf13":         "cli",
	"k8s.io/klog":              "cli",
	module + "test":            "",
}

// printing matches what writes to the terminal, or ends the program, without being handed the means.
var printing = regexp.MustCompile(`^(fmt\.Print(f|ln)?|os\.(Stdout|Stderr|Exit)|log\.(Print|Fatal|Panic)(f|ln)?|slog\.(Debug|Info|Warn|Error|Default)(Context)?)$`)

func TestImports(t *testing.T) {
	eachFile(t, func(name, pkg string, file *ast.File) {
		if layerOf(pkg) < 0 {
			t.Errorf("%s: %s is in no layer; add it to one", name, pkg)
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if fault := judge(pkg, imported); fault != "" {
				t.Errorf("%s imports %s: %s", name, imported, fault)
			}
		}
	})
}

func TestPurePackagesReachNothingIndirectly(t *testing.T) {
	imports := map[string][]string{}
	eachFile(t, func(_, pkg string, file *ast.File) {
		for _, spec := range file.Imports {
			imports[pkg] = append(imports[pkg], strings.Trim(spec.Path.Value, `"`))
		}
	})
	for pkg := range imports {
		if chain := impureChain(imports, pkg, map[string]bool{}); within(pkg, pure) && pkg != renderingChild && chain != "" {
			t.Errorf("%s is pure, but: %s", pkg, chain)
		}
	}
	if impureChain(imports, "cmd/hopwise", map[string]bool{}) == "" {
		t.Error("the command reaches a cluster through pkg/cli, and the search does not find it")
	}
}

// impureChain returns the imports that lead from a package, through others of ours, to an impure one, or "".
func impureChain(imports map[string][]string, pkg string, visited map[string]bool) string {
	visited[pkg] = true
	for _, imported := range imports[pkg] {
		path, own := strings.CutPrefix(imported, module)
		if own && !visited[shortName(path)] && shortName(path) != renderingChild {
			if chain := impureChain(imports, shortName(path), visited); chain != "" {
				return pkg + " imports " + chain
			}
		}
		if impure.MatchString(imported) && imported != typesOnly && pkg != "cmd/hopwise" {
			return pkg + " imports " + imported
		}
	}
	return ""
}

func TestGatesImportNothingThatWrites(t *testing.T) {
	eachFile(t, func(name, pkg string, file *ast.File) {
		for _, spec := range file.Imports {
			imported := shortName(strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), module))
			if pkg == "engine/admit" && within(imported, "engine/execute engine/action engine/owned engine/work kube/applier kube/store") {
				t.Errorf("%s imports %s; add a question to admit.Cluster instead", name, imported)
			}
		}
	})
}

// Nothing else would fail without this import, and every command would start a third slower.
func TestKubectlsTranslationsAreTurnedOff(t *testing.T) {
	imported := false
	eachFile(t, func(_, _ string, file *ast.File) {
		for _, spec := range file.Imports {
			imported = imported || strings.Contains(spec.Path.Value, "applier/untranslated")
		}
	})
	if !imported {
		t.Error("no package imports kube/applier/untranslated")
	}
}

func TestOnlyTheCommandPrints(t *testing.T) {
	eachFile(t, func(name, pkg string, file *ast.File) {
		for node := range ast.Preorder(file) {
			if use, ok := node.(*ast.SelectorExpr); ok && !within(pkg, "cli cmd "+renderingChild) && printing.MatchString(types.ExprString(use)) {
				t.Errorf("%s uses %s; return a value, or take a writer", name, types.ExprString(use))
			}
		}
	})
}

func judge(pkg, imported string) string {
	for library, allowed := range owners {
		if within(imported, library) && !within(pkg, allowed) {
			return "only these may: [" + allowed + "]"
		}
	}
	if path, own := strings.CutPrefix(imported, module); own {
		if layerOf(shortName(path)) > layerOf(pkg) {
			return "that is in a later layer"
		}
	}
	return ""
}

// within reports whether a package is one of a list, or below one.
func within(pkg, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(root string) bool { return strings.HasPrefix(pkg+"/", root+"/") })
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return within(pkg, layer) })
}

func shortName(dir string) string {
	return strings.TrimPrefix(strings.TrimPrefix(dir, "pkg/"), "internal/")
}

// eachFile visits the program's source, for every operating system, less its tests.
func eachFile(t *testing.T, visit func(name, pkg string, file *ast.File)) {
	const top = "../../"
	for _, root := range []string{"pkg", "cmd/hopwise"} {
		err := filepath.WalkDir(top+root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err == nil {
				name := strings.TrimPrefix(filepath.ToSlash(path), top)
				visit(name, shortName(name[:strings.LastIndex(name, "/")]), file)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
