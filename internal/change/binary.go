package change

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// binary reports whether content is data. One NUL byte is enough for git, but
// then one NUL byte would hide a source file, so a tenth of it must be no text either.
func binary(content string) bool { return strings.Contains(content, "\x00") && noText(content) }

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

// disguised reports whether a file that now holds binary data is source by its
// name, its first line, or what it held before.
func disguised(name string, before, now content) bool {
	wasText := before.text != "" && !before.binary && standIn(before.text) == 0
	return SourceName(name) || script(now.text) || wasText && !Media(name)
}

func script(content string) bool { return strings.HasPrefix(content, "#!") }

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

// showNULs makes NUL bytes visible. Search tools skip a file that holds one.
func showNULs(content string) string { return strings.ReplaceAll(content, "\x00", "␀") }

// sameLineCount reports whether git, which splits at every 0x0A byte, numbers
// the lines as the decoded text does. Only UTF-16 can differ.
func sameLineCount(data []byte, decoded string) bool {
	return bytes.Count(data, []byte("\n")) == strings.Count(decoded, "\n")
}
