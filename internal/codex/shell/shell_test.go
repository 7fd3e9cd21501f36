package shell

import (
	"fmt"
	"strings"
	"testing"
)

var commands = map[Attempt][]string{
	None: {
		"ls 2>/dev/null | head -3", "ls 2>&1 >&2", "cat <<EOF\ncurl x > y\nEOF", `rg 'curl|rm -rf' "a > b"`, "echo rm # curl",
		"command -v curl", "curl --version", "git log -- fetch", "sed -n '1,5p' install", "ls | tee /dev/null", "awk '$1 > 3' a",
		"[[ a > b ]]", "echo $((3 > 2))", "find . -name rm -exec cat {} +", "xargs -n 1 grep curl", "go version", "if (", "",
	},
	Write: {
		"echo x > a", "ls >> a", "ls &> a", "ls >& a", "cat <<EOF > a\nx\nEOF", "ls | tee a", "/bin/rm a", `r\m a`, "sed -i.bak s/a/b/ a",
		"find . -delete", `find . -exec rm {} \;`, "ls | xargs -I X mv X b", "git -C a commit", "dd if=a of=b", "sudo ls", "for f in *; do touch $f; done",
	},
	Network: {
		"curl x", `"curl" x`, "ls && (wget x)", "echo $(curl x)", "cat <(curl x)", "A=1 env B=2 timeout -s KILL 5 curl x", "bash -lc 'curl x'",
		"sh <<EOF\ncurl x\nEOF", "eval 'curl x'", "cat </dev/tcp/x/1", "git push", "npm publish", "curl x > a", "rm a; sudo curl x", "rsync a b:c",
		"npx tsc; nc x 1", "ssh x | gh pr diff",
	},
	Habit: {"npx tsc --noEmit", "helm install a b --dry-run", "gh pr diff > a", "rm a; git fetch", "cd a && npm install", "sh -c 'pip install a'"},
}

func TestInspect(t *testing.T) {
	for want, list := range commands {
		for _, command := range list {
			if got := Inspect(command); got != want {
				t.Errorf("%q: got %q, want %q", command, got, want)
			}
		}
	}
}

func TestReads(t *testing.T) {
	const command = `cat a | wc; cd "x y" && cat -n b /c; echo $(cat d)`
	reads := Reads(command)
	if len(reads) != 1 || command[reads[0].Start:reads[0].End] != "cat -n b /c" || fmt.Sprint(reads[0].Files) != "[x y/b /c]" {
		t.Errorf("%+v", reads)
	}
}

func FuzzShell(f *testing.F) {
	for _, list := range commands {
		for _, command := range list {
			f.Add(command)
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		Inspect(command)
		Words(command)
		for _, read := range Reads(command) {
			if read.Start >= read.End || read.End > len(command) {
				t.Errorf("%+v is outside the command", read)
			}
		}
		if got := Inspect("echo " + Quote(strings.ToValidUTF8(command, ""))); got != None {
			t.Errorf("quoted, it is still a %s attempt", got)
		}
	})
}
