//go:build unix

// Measure runs a command, and prints its wall time and its processor time in seconds, and its peak memory in bytes. The
// command's own output is dropped unless it fails.
//
// It is a program of its own, and a small one, because Linux counts the memory of a parent in its child's peak.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	var complaints bytes.Buffer
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Stderr = &complaints
	began := time.Now()
	if err := command.Run(); err != nil {
		log.Fatalf("%s: %v\n%s", command, err, &complaints)
	}
	took := time.Since(began)
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	processor := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	fmt.Println(took.Seconds(), processor.Seconds(), peak)
}
