//go:build !linux

package plane

import "syscall"

func endWithParent() *syscall.SysProcAttr { return nil }
