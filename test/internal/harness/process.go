package harness

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Process is a program that a test has started. It is killed when the test ends.
type Process struct {
	world    *World
	cmd      *exec.Cmd
	out, err lockedBuffer
	done     chan struct{}
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// Env is what a program needs to run in the world, as the user NS.
func (w *World) Env() []string {
	return []string{"KUBECONFIG=" + w.Kubeconfig, stateVariable + "=" + w.State}
}

// Start starts a program in the repository.
func (w *World) Start(program string, args ...string) *Process {
	w.T.Helper()
	if program == "hopwise" {
		w.yieldLease(args)
	}
	p := &Process{world: w, cmd: exec.Command(program), done: make(chan struct{})}
	for _, arg := range args {
		p.cmd.Args = append(p.cmd.Args, w.Expand(arg))
	}
	p.cmd.Dir = w.Dir
	p.cmd.Env = append(os.Environ(), w.Env()...)
	p.cmd.Stdout = &p.out
	p.cmd.Stderr = &p.err
	w.Must(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // The result has its exit status.
		close(p.done)
	}()
	w.T.Cleanup(p.Kill)
	return p
}

// Agent commits the repository, and starts an agent on it. If the test fails, it shows the agent's log.
func (w *World) Agent(args ...string) *Process {
	w.T.Helper()
	w.Commit()
	p := w.Start("hopwise", append([]string{"agent", "--interval=100ms"}, args...)...)
	w.T.Cleanup(func() {
		if w.T.Failed() {
			w.T.Log("the agent's log:\n" + p.Output())
		}
	})
	return p
}

// Output returns all that the process has printed so far.
func (p *Process) Output() string { return p.out.String() + p.err.String() }

// Await waits until the process has printed text.
func (p *Process) Await(text string) {
	p.world.T.Helper()
	p.world.Eventually(func() error {
		if output := p.Output(); !strings.Contains(output, p.world.Expand(text)) {
			return fmt.Errorf("no %q in:\n%s", text, output)
		}
		return nil
	})
}

// Signal sends a signal, and waits for the end.
func (p *Process) Signal(signal os.Signal) Result {
	p.world.T.Helper()
	p.world.Must(p.cmd.Process.Signal(signal))
	return p.Wait()
}

// Suspend stops the process, as Ctrl-Z does. Only Kill ends it then.
func (p *Process) Suspend() { _ = p.cmd.Process.Signal(syscall.SIGSTOP) }

// Kill ends the process with no warning.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have ended.
	<-p.done
}

// Wait waits for the end.
func (p *Process) Wait() Result {
	p.world.T.Helper()
	select {
	case <-p.done:
	case <-time.After(patience):
		p.world.T.Fatalf("%s still runs after %s:\n%s", p.cmd.Args, patience, p.Output())
	}
	return Result{p.world, strings.Join(p.cmd.Args, " "), p.cmd.ProcessState.ExitCode(), p.out.String(), p.err.String()}
}

// Result is how a program ended.
type Result struct {
	world    *World
	command  string
	Code     int
	Out, Err string
}

// Want ends the test unless the program had this exit status, and printed each text.
func (r Result) Want(code int, texts ...string) Result {
	r.world.T.Helper()
	if r.Code != code {
		r.world.T.Fatalf("%s: exit status %d, want %d\n%s%s", r.command, r.Code, code, r.Err, r.Out)
	}
	for _, text := range texts {
		text = r.world.Expand(text)
		if !strings.Contains(r.Out+r.Err, text) {
			r.world.T.Fatalf("%s: no %q in:\n%s%s", r.command, text, r.Err, r.Out)
		}
	}
	return r
}

// Exec runs a program to its end.
func (w *World) Exec(program string, args ...string) Result {
	w.T.Helper()
	return w.Start(program, args...).Wait()
}

// Run runs hopwise.
func (w *World) Run(args ...string) Result {
	w.T.Helper()
	return w.Exec("hopwise", args...)
}

// Apply runs hopwise apply, and wants this exit status and these texts.
func (w *World) Apply(code int, texts ...string) Result {
	w.T.Helper()
	if *throughAgent {
		return w.applyThroughAgent(code, texts)
	}
	return w.Run("apply").Want(code, texts...)
}

// Kubectl runs kubectl, in the namespace NS, as a person who is not Hopwise. It must succeed.
func (w *World) Kubectl(args ...string) string {
	w.T.Helper()
	return w.tryKubectl(args...).Want(0).Out
}

func (w *World) tryKubectl(args ...string) Result {
	w.T.Helper()
	flags := []string{"--kubeconfig", w.admin, "--cache-dir", w.T.TempDir(), "-n", w.NS}
	return w.Exec(w.kubectl, append(flags, args...)...)
}

// PeakMemory returns the most resident memory that the process has had, in bytes. It needs Linux.
func (p *Process) PeakMemory() float64 {
	p.world.T.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	p.world.Must(err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(peak, &kibibytes)
	p.world.Must(err)
	return kibibytes * 1024
}
