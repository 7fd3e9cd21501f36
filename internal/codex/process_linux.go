package codex

import "syscall"

// processGroup also has the kernel end Codex should we be killed outright.
func processGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
