package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Read is a `cat` whose output goes straight to the model.
type Read struct {
	// Start and End are its byte offsets in the command.
	Start, End int
	// Files are relative to where the command starts, or absolute.
	Files []string
}

// Reads returns a command's reads, in order. A `cat` into a pipe or a substitution is not one.
func Reads(command string) []Read {
	var reads []Read
	dir := "."
	var visit func(stmts ...*syntax.Stmt)
	visit = func(stmts ...*syntax.Stmt) {
		for _, stmt := range stmts {
			switch cmd := stmt.Cmd.(type) {
			case *syntax.BinaryCmd:
				if cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt {
					visit(cmd.X, cmd.Y)
				}
			case *syntax.CallExpr:
				args := values(cmd.Args)
				switch {
				case len(args) == 2 && args[0] == "cd":
					dir = resolve(dir, args[1])
				case len(args) > 1 && path.Base(args[0]) == "cat":
					read := Read{Start: int(cmd.Pos().Offset()), End: int(cmd.End().Offset())}
					for _, file := range afterOptions(args[1:], "") {
						read.Files = append(read.Files, resolve(dir, file))
					}
					reads = append(reads, read)
				}
			}
		}
	}
	visit(parse(command).Stmts...)
	return reads
}

func resolve(dir, name string) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	return path.Join(dir, name)
}
