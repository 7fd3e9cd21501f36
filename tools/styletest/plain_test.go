// Package styletest holds the project's Go to the two rules of CONTRIBUTING.md that no linter has.
package styletest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestStatementsArePlain(t *testing.T) {
	const root = "../.."
	files := token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			return err
		}
		for _, fault := range packedStatements(files, file) {
			t.Error(fault)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatCountsAsPacked(t *testing.T) {
	for statement, want := range map[string]int{
		"if f.Gone = false; there {}":   1,
		"switch n++; {}":                1,
		"if value, err = read(); ok {}": 1,
		"a, b, c = 1, 2, 3":             1,
		"if _, err = read(); ok {}":     0,
		"if n := len(s); n > 0 {}":      0,
		"a, b, ok := strings.Cut(s, t)": 0,
	} {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", "package p; func f() {"+statement+"}", 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := packedStatements(files, file); len(got) != want {
			t.Errorf("%s: %v", statement, got)
		}
	}
}

func packedStatements(files *token.FileSet, file *ast.File) (faults []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		if fault := faultOf(node); fault != "" {
			faults = append(faults, fmt.Sprintf("%s: %s", files.Position(node.Pos()), fault))
		}
		return true
	})
	return faults
}

func faultOf(node ast.Node) string {
	var header ast.Stmt
	switch node := node.(type) {
	case *ast.IfStmt:
		header = node.Init
	case *ast.SwitchStmt:
		header = node.Init
	case *ast.TypeSwitchStmt:
		header = node.Init
	case *ast.AssignStmt:
		if len(node.Rhs) > 2 {
			return "this statement assigns three things or more"
		}
	}
	if changesState(header) {
		return "this header changes existing state: give that a statement of its own"
	}
	return ""
}

func changesState(header ast.Stmt) bool {
	assignment, assigns := header.(*ast.AssignStmt)
	if !assigns {
		return header != nil
	}
	return assignment.Tok != token.DEFINE && slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool {
		name, plain := target.(*ast.Ident)
		return !plain || !slices.Contains([]string{"_", "err", "ok"}, name.Name)
	})
}
