package rig

import (
	"fmt"
	"os"
	"slices"
)

// Main runs body as a whole program, with a T that cleans up and exits.
func Main(body func(T)) {
	p := &program{}
	body(p)
	p.exit(0)
}

type program struct{ cleanups []func() }

func (*program) Helper() {}

func (p *program) Cleanup(f func()) { p.cleanups = append(p.cleanups, f) }

func (p *program) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	p.exit(1)
}

func (p *program) exit(code int) {
	for _, f := range slices.Backward(p.cleanups) {
		f()
	}
	os.Exit(code)
}
