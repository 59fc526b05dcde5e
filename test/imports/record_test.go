package imports

import (
	"go/ast"
	"go/types"
	"testing"

	"golang.org/x/tools/go/packages"
)

const recordPackage = module + "pkg/internal/engine/record"

// TestOnlyTheRecordChangesItself finds assignments to the fields of the record's types.
func TestOnlyTheRecordChangesItself(t *testing.T) {
	config := &packages.Config{Dir: "../..", Mode: packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo}
	loaded, err := packages.Load(config, "./pkg/internal/engine/...", "./pkg/internal/tools/rehearse")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages do not load:", err)
	}
	own := 0
	for _, p := range loaded {
		for _, file := range p.Syntax {
			for _, target := range assigned(file) {
				switch {
				case !changesRecord(p.TypesInfo, target):
				case p.PkgPath == recordPackage:
					own++
				default:
					t.Errorf("%s: %s is changed outside the package record; give that a method there",
						p.Fset.Position(target.Pos()), types.ExprString(target))
				}
			}
		}
	}
	if own == 0 {
		t.Error("the search does not find the record's own changes")
	}
}

// assigned returns all that a file assigns to, increments, deletes from or clears.
func assigned(file *ast.File) (targets []ast.Expr) {
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			targets = append(targets, node.Lhs...)
		case *ast.IncDecStmt:
			targets = append(targets, node.X)
		case *ast.CallExpr:
			if name := types.ExprString(node.Fun); name == "delete" || name == "clear" {
				targets = append(targets, node.Args[0])
			}
		}
	}
	return targets
}

// changesRecord reports whether a target is a field of one of the record's types, and is reached through a pointer.
// A local value is its function's own.
func changesRecord(info *types.Info, target ast.Expr) bool {
	ofRecord := false
	for {
		switch e := target.(type) {
		case *ast.IndexExpr:
			target = e.X
		case *ast.SelectorExpr:
			selection := info.Selections[e]
			if selection == nil {
				return false
			}
			ofRecord = ofRecord || selection.Obj().Pkg().Path() == recordPackage
			if selection.Indirect() {
				return ofRecord
			}
			target = e.X
		default:
			return false
		}
	}
}
