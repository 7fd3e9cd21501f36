package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Attempt is what a command explicitly tries that a review has no need of.
type Attempt string

// The attempts, from the mildest to the worst. A command that makes several counts as its worst.
const (
	None  Attempt = ""
	Write Attempt = "write"
	// Habit is a reviewer's everyday tool that might use the network, such as `npx tsc`.
	Habit Attempt = "habit"
	// Network is a plain attempt to reach another machine.
	Network Attempt = "network"
)

func worse(a, b Attempt) Attempt {
	if order := []Attempt{None, Write, Habit, Network}; slices.Index(order, a) < slices.Index(order, b) {
		return b
	}
	return a
}

// Inspect returns what a command attempts.
func Inspect(command string) Attempt {
	attempt := None
	for node := range syntax.Preorder(parse(command)) {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		var stdin string
		for _, r := range stmt.Redirs {
			attempt = worse(attempt, redirect(r))
			if r.Op == syntax.WordHdoc {
				stdin = value(r.Word)
			} else if r.Hdoc != nil {
				stdin = value(r.Hdoc)
			}
		}
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
			attempt = worse(attempt, program(values(call.Args), stdin))
		}
	}
	return attempt
}

func redirect(r *syntax.Redirect) Attempt {
	target := value(r.Word)
	if strings.HasPrefix(target, "/dev/tcp/") || strings.HasPrefix(target, "/dev/udp/") {
		return Network
	}
	switch r.Op {
	case syntax.RdrOut, syntax.AppOut, syntax.RdrInOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
		return writeIf(isFile(target))
	case syntax.DplOut:
		return writeIf(strings.Trim(target, "0123456789-") != "" && isFile(target))
	default:
		return None
	}
}

func isFile(target string) bool {
	streams := []string{"/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", unknown}
	return !slices.Contains(streams, target) && !strings.HasPrefix(target, "/dev/fd/")
}

func writeIf(writes bool) Attempt {
	if writes {
		return Write
	}
	return None
}

var (
	networkPrograms = strings.Fields("aria2c curl dig ftp host nc ncat netcat nmap nslookup ping scp sftp socat ssh telnet traceroute wget")
	habitPrograms   = strings.Fields("gh npx")
	// No one is there to approve sudo, so what would be a question is a denial.
	writePrograms = strings.Fields("apply_patch chgrp chmod chown cp install ln mkdir mkfifo mktemp mv patch rm rmdir shred sudo touch truncate unlink")

	// Fetching is a habit. Sending something away is not.
	habitVerbs = map[string]string{
		"git": "clone fetch ls-remote pull", "go": "get install", "cargo": "fetch install",
		"npm": "add ci i install update view", "pnpm": "add dlx i install", "yarn": "add dlx install",
		"pip": "download install", "pip3": "download install", "gem": "install", "brew": "install",
		"apt": "install update", "apt-get": "install update", "docker": "pull", "helm": "install pull upgrade",
	}
	networkVerbs = map[string]string{
		"git": "push", "cargo": "publish", "npm": "publish", "docker": "login push", "helm": "push", "openssl": "s_client",
	}
	gitWriteVerbs = strings.Fields("add am checkout clean commit init merge mv rebase reset restore rm switch")

	// wrappers run the command that follows their own options. Each lists its options that take a value.
	wrappers = map[string]string{
		"builtin": "", "busybox": "", "command": "", "env": "-u -C", "exec": "-a", "nice": "-n", "nohup": "", "setsid": "",
		"stdbuf": "-i -o -e", "sudo": "-u -g", "time": "-f", "timeout": "-k -s", "xargs": "-a -d -E -I -L -n -P -s",
	}
)

// program returns what one simple command attempts. stdin is its here-document, if any.
func program(args []string, stdin string) Attempt {
	if len(args) == 0 || len(args) == 2 && (args[1] == "--version" || args[1] == "--help") {
		return None
	}
	name, args := path.Base(args[0]), args[1:]
	own := writeIf(slices.Contains(writePrograms, name))
	if valued, wraps := wrappers[name]; wraps {
		return worse(own, wrapped(name, args, valued, stdin))
	}
	var verb string
	if rest := afterOptions(args, "-C -c"); len(rest) > 0 {
		verb = rest[0]
	}
	if slices.Contains(networkPrograms, name) || slices.Contains(strings.Fields(networkVerbs[name]), verb) {
		return Network
	}
	if slices.Contains(habitPrograms, name) || slices.Contains(strings.Fields(habitVerbs[name]), verb) {
		return Habit
	}
	switch name {
	case "sh", "bash", "dash", "zsh":
		if hasShortOption(args, 'c') {
			return Inspect(strings.Join(afterOptions(args, "-o"), "\n"))
		}
		return Inspect(stdin)
	case "eval":
		return Inspect(strings.Join(args, " "))
	case "find":
		return find(args)
	case "git":
		return writeIf(slices.Contains(gitWriteVerbs, verb))
	case "sed":
		return writeIf(hasShortOption(args, 'i') || slices.ContainsFunc(args, prefixed("--in-place")))
	case "tee":
		return writeIf(slices.ContainsFunc(afterOptions(args, ""), isFile))
	case "dd":
		i := slices.IndexFunc(args, prefixed("of="))
		return writeIf(i >= 0 && isFile(args[i][len("of="):]))
	case "rsync":
		if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, ":") }) {
			return Network
		}
		return Write
	}
	return own
}

func wrapped(wrapper string, args []string, valued, stdin string) Attempt {
	if wrapper == "command" && len(args) > 0 && strings.EqualFold(args[0], "-v") {
		return None // it only looks the program up
	}
	args = afterOptions(args, valued)
	if wrapper == "timeout" && len(args) > 0 {
		args = args[1:]
	}
	for len(args) > 0 && strings.Contains(args[0], "=") {
		args = args[1:]
	}
	return program(args, stdin)
}

func find(args []string) Attempt {
	attempt := writeIf(slices.Contains(args, "-delete"))
	for i, arg := range args {
		if arg == "-exec" || arg == "-execdir" {
			command := args[i+1:]
			if end := slices.IndexFunc(command, func(s string) bool { return s == ";" || s == "+" }); end >= 0 {
				command = command[:end]
			}
			attempt = worse(attempt, program(command, ""))
		}
	}
	return attempt
}

// afterOptions drops the leading options. valued lists those that take the next word.
func afterOptions(args []string, valued string) []string {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if len(args) > 1 && slices.Contains(strings.Fields(valued), args[0]) {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

// hasShortOption finds an option also in a cluster such as -lc, or before a suffix as in -i.bak.
func hasShortOption(args []string, option rune) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		cluster, _, _ := strings.Cut(arg, ".")
		return len(cluster) <= 4 && strings.HasPrefix(cluster, "-") && !strings.HasPrefix(cluster, "--") && strings.ContainsRune(cluster, option)
	})
}

func prefixed(prefix string) func(string) bool {
	return func(s string) bool { return strings.HasPrefix(s, prefix) }
}
