package child

import (
	"encoding/gob"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
)

// marker names an environment variable that is set only in a child.
const marker = "HOPWISE_RENDERING_CHILD"

// Parent is a task's connection to the parent process.
type Parent struct {
	out      *gob.Encoder
	messages chan message
}

// At says which file the task is working on, for the message if a limit is passed.
func (p *Parent) At(file string) { p.send(message{Kind: place, Name: file}) }

func (p *Parent) send(m message) {
	if p.out.Encode(m) != nil {
		os.Exit(0)
	}
}

// Serve returns at once, unless this process is a child. Then it runs tasks until its parent goes.
// Call it from an init function, so that it works in any program that renders, a test too.
func Serve() {
	if os.Getenv(marker) == "" {
		return
	}
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // These may go to a whole group. The parent decides.
	debug.SetMaxStack(maxStack)
	parent := &Parent{out: gob.NewEncoder(os.Stdout), messages: make(chan message)}
	os.Stdout = os.Stderr // Libraries print.
	go parent.receive()
	for m := range parent.messages {
		stop := watch(m.Memory)
		body, err := tasks[m.Name](parent, m.Body)
		stop()
		parent.send(resultOf(body, err))
	}
}

// receive keeps reading during a task, so that a task that never ends does not outlive the parent.
func (p *Parent) receive() {
	for in := gob.NewDecoder(os.Stdin); ; {
		var m message
		if in.Decode(&m) != nil {
			os.Exit(0)
		}
		p.messages <- m
	}
}

// watch ends the process if it uses too much memory, and limits a slow task to one core.
func watch(memory int64) (stop func()) {
	debug.SetMemoryLimit(memory * 3 / 4) // So that garbage alone does not pass the limit.
	slow := time.AfterFunc(slowAfter, func() { runtime.GOMAXPROCS(1) })
	done := make(chan struct{})
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for {
			select {
			case <-done:
				return
			case <-time.After(5 * time.Millisecond):
			}
			metrics.Read(samples)
			if int64(samples[0].Value.Uint64()-samples[1].Value.Uint64()) > memory {
				fmt.Fprintln(os.Stderr, outOfMemory)
				os.Exit(1)
			}
		}
	}()
	return func() {
		close(done)
		if !slow.Stop() {
			runtime.SetDefaultGOMAXPROCS()
		}
	}
}
