package frozen

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// TestGoNames holds all that another module can import. The tags hold the fields of the files and of the Installation.
func TestGoNames(t *testing.T) {
	var names []string
	must(t, filepath.WalkDir("../../pkg", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "internal":
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err == nil {
			for _, name := range exportsOf(file) {
				names = append(names, file.Name.Name+"."+name)
			}
		}
		return err
	}))
	Hold(t, "go.txt", names)
}

func exportsOf(file *ast.File) (names []string) {
	ast.FileExports(file)
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			names = append(names, describeFunc(n)...)
		case *ast.TypeSpec:
			names = append(names, describeType(n)...)
		case *ast.ValueSpec:
			for i, name := range n.Names {
				line := name.Name
				if i < len(n.Values) {
					line += " = " + types.ExprString(n.Values[i])
				}
				names = append(names, line)
			}
		default:
			return true
		}
		return false
	})
	return names
}

func describeFunc(f *ast.FuncDecl) []string {
	line := f.Name.Name + " " + types.ExprString(f.Type)
	if f.Recv == nil {
		return []string{line}
	}
	if receiver := strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*"); token.IsExported(receiver) {
		return []string{receiver + "." + line}
	}
	return nil
}

func describeType(t *ast.TypeSpec) []string {
	structure, ok := t.Type.(*ast.StructType)
	if !ok {
		return []string{t.Name.Name + " " + types.ExprString(t.Type)}
	}
	lines := []string{t.Name.Name + " struct"}
	for _, field := range structure.Fields.List {
		rest := types.ExprString(field.Type)
		if field.Tag != nil {
			rest += " " + field.Tag.Value
		}
		if len(field.Names) == 0 {
			lines = append(lines, t.Name.Name+" embeds "+rest)
		}
		for _, name := range field.Names {
			lines = append(lines, t.Name.Name+"."+name.Name+" "+rest)
		}
	}
	return lines
}
