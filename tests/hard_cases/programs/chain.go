// A goroutine's stack, with a method and inlined calls.
package main

import (
	"runtime"
	"syscall"
	"unsafe"
)

type grid struct{ value uint32 }

//go:noinline
func nameThread(name string) {
	text := uintptr(unsafe.Pointer(&[]byte(name + "\x00")[0]))
	syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_NAME, text, 0)
}

//go:noinline
func (g *grid) inner() {
	value := g.value
	for step := 0; step < 100000000; step++ {
		value = value*value + 1
	}
	g.value = value
}

func relay(g *grid) {
	g.inner()
}

//go:noinline
func outer() {
	nameThread("hot")
	relay(&grid{3})
	nameThread("idle")
}

func main() {
	runtime.LockOSThread()
	outer()
}
