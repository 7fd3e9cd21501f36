// Package filetype guesses what a file is from its name and its content: binary, media, prose, generated, a notebook or a filter's stand-in.
package filetype

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// Binary reports whether content is data. One NUL byte is enough for git, but
// then one NUL byte would hide a source file, so a tenth of it must be no text either.
func Binary(content string) bool { return strings.Contains(content, "\x00") && noText(content) }

func noText(content string) bool {
	all, odd := 0, 0
	for _, r := range content {
		all++
		if r == utf8.RuneError || r < ' ' && r != '\n' && r != '\r' && r != '\t' {
			odd++
		}
	}
	return odd*10 > all
}

// Script reports whether content starts as a script does.
func Script(content string) bool { return strings.HasPrefix(content, "#!") }

var (
	sourceEndings = strings.Fields(`
		asm asp aspx astro bash bat bazel bzl c cc cfg cgi cjs clj cmake cmd coffee conf cpp cs cshtml css cts cxx dart ejs env erb erl ex exs
		fish fs go gradle graphql groovy h hbs hcl hpp hs htm html inc ini j2 java jl js json jsp jsx ksh kt kts lua m mjs mk ml mm mts
		nix php phtml pl pm properties proto ps1 psm1 py pyw r rake rb rs scala scss sh sol sql svelte swift tcl tf tfvars toml tpl ts tsx
		twig vb vbs vue xml yaml yml zig zsh`)
	// sourceStems count with any ending, as in Dockerfile.prod.
	sourceStems = strings.Fields("containerfile dockerfile env gemfile jenkinsfile justfile makefile procfile rakefile vagrantfile")
)

// SourceName reports whether a file's name says that it is code or configuration.
func SourceName(name string) bool {
	parts := strings.Split(strings.TrimPrefix(strings.ToLower(path.Base(name)), "."), ".")
	return slices.Contains(sourceStems, parts[0]) && !Media(name) || slices.Contains(sourceEndings, parts[len(parts)-1])
}
