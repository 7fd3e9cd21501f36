package starter

import (
	"context"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
)

const (
	action = "council-action/council-action"
	module = "github.com/" + action
	// unpinned is the ref that the recipes use.
	unpinned = "main"
)

// Pin is the version of the action that the workflows use.
type Pin struct {
	// Ref is a release's tag, a commit's whole id, or unpinned. GitHub takes no shortened id.
	Ref string
	// Edited says that this binary holds changes that Ref lacks.
	Edited bool
	// Checkout is the source that Ref was read from just now, if the binary has no record of its commit.
	Checkout string
}

// IsCommit reports whether Ref is a commit.
func (p Pin) IsCommit() bool { return commitID.MatchString(p.Ref) }

// Floats reports whether Ref is a branch, for want of anything better.
func (p Pin) Floats() bool { return p.Ref == unpinned }

func (p Pin) apply(recipe string) string {
	return strings.ReplaceAll(recipe, action+"@"+unpinned, action+"@"+p.Ref)
}

var (
	// releaseTag is the form that scripts/action/download.sh has a binary for.
	releaseTag    = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$`)
	pseudoVersion = regexp.MustCompile(`^v.*[-.]\d{14}-[0-9a-f]{12}$`)
	commitID      = regexp.MustCompile(`^[0-9a-f]{40}$`)
	// described is what `git describe` gives `make dist` between two releases.
	described = regexp.MustCompile(`^(?:.*-g)?([0-9a-f]{40})$`)
	dirty     = regexp.MustCompile(`[+-]dirty$`)
)

// archived is the commit if the source came from `git archive`, as GitHub's downloads do.
//
//go:embed commit.txt
var archived string

// build is what a binary records of its source. Each way of building leaves another part of it.
type build struct {
	version string
	// revision and modified are stamped by a build in a clone, but not by one in a linked worktree.
	revision string
	modified bool
	archived string
	// source is the root of the source, which is no absolute path after -trimpath.
	source string
}

// OwnPin returns the release or else the commit that this binary, of the given version, was built from.
func OwnPin(ctx context.Context, version string) Pin {
	_, thisFile, _, _ := runtime.Caller(0)
	b := build{version: version, archived: strings.TrimSpace(archived), source: filepath.Join(filepath.Dir(thisFile), "../../..")}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch setting.Key {
			case "vcs.revision":
				b.revision = setting.Value
			case "vcs.modified":
				b.modified = setting.Value == "true"
			}
		}
	}
	return b.pin(ctx)
}

func (b build) pin(ctx context.Context) Pin {
	// An archive that was unpacked inside another repository is stamped with that one's tags and commit.
	if commitID.MatchString(b.archived) && b.revision != "" {
		return Pin{Ref: b.archived}
	}
	version := dirty.ReplaceAllString(b.version, "")
	edited := b.modified || version != b.version
	if releaseTag.MatchString(version) {
		return Pin{Ref: version, Edited: edited}
	}
	for _, commit := range []string{b.revision, described.ReplaceAllString(version, "$1"), b.archived, installedCommit(ctx, version)} {
		if commitID.MatchString(commit) {
			return Pin{Ref: commit, Edited: edited}
		}
	}
	if commit := checkedOutCommit(ctx, b.source); commitID.MatchString(commit) {
		return Pin{Ref: commit, Checkout: b.source}
	}
	return Pin{Ref: unpinned}
}

// installedCommit asks Go's module cache for the commit that a pseudo-version shortens. It is "" if that is not known.
func installedCommit(ctx context.Context, version string) string {
	if !pseudoVersion.MatchString(version) {
		return ""
	}
	cmd := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Origin.Hash}}", module+"@"+version)
	cmd.Dir = "/" // where no project's go.mod applies
	cmd.Env = append(os.Environ(), "GOPROXY=off", "GONOPROXY=none", "GOTOOLCHAIN=local", "GOWORK=off", "GOFLAGS=-mod=mod")
	out, _ := cmd.Output()
	return strings.TrimSpace(string(out))
}

// checkedOutCommit is "" unless source is itself the root of a checkout.
func checkedOutCommit(ctx context.Context, source string) string {
	if !filepath.IsAbs(source) {
		return ""
	}
	out, _ := exec.CommandContext(ctx, "git", "--git-dir", filepath.Join(source, ".git"), "rev-parse", "--verify", "HEAD").Output()
	return strings.TrimSpace(string(out))
}
