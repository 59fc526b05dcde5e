package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// guardScript cleans up when its input ends, which the kernel sees to even if
// we are killed. Unlike Pdeathsig, that works on macOS too.
const guardScript = `read -r group; read -r _; [ -n "$group" ] && kill -s KILL -- "-$group"; rm -rf "$1" || rm -rf "$1"`

// processGroup runs programs in a process group of their own, which a guard watches over.
type processGroup struct {
	programs, dir string
	guard         *exec.Cmd
	lifeline      io.WriteCloser

	mu      sync.Mutex
	id      int // the first program's PID
	running map[string]*process
}

type process struct {
	*os.Process
	ended chan struct{}
}

func newProcessGroup(programs, dir string) (*processGroup, error) {
	guard := exec.Command("sh", "-c", guardScript, "sandbox-guard", dir)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	return &processGroup{programs: programs, dir: dir, guard: guard, lifeline: lifeline, running: map[string]*process{}}, nil
}

func (g *processGroup) start(name string, args ...string) error {
	log, err := os.Create(g.logPath(name))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(filepath.Join(g.programs, name), args...)
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.Env = g.environment(name)
	g.mu.Lock()
	defer g.mu.Unlock()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := cmd.Start(); err != nil {
		return err
	}
	p := &process{cmd.Process, make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.ended)
	}()
	g.running[name] = p
	if g.id == 0 {
		g.id = p.Pid
		_, err = fmt.Fprintln(g.lifeline, g.id)
	}
	return err
}

// environment has none of the user's proxies or settings but GOGC. It spends memory to save CPU, which is scarcer.
func (g *processGroup) environment(name string) []string {
	env := []string{"HOME=" + g.dir, "GOGC=" + cmp.Or(os.Getenv("GOGC"), "200"), "GODEBUG=gcshrinkstackoff=1"}
	if name == "etcd" {
		// It has little to compute, and would spend much of its time waking its own threads.
		env = append(env, "GOMAXPROCS=1")
	}
	return env
}

func (g *processGroup) kill(name string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if p := g.running[name]; p != nil {
		_ = p.Kill()
		<-p.ended
		delete(g.running, name)
	}
}

func (g *processGroup) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	_ = g.lifeline.Close()
	_ = g.guard.Wait()
	for _, p := range g.running {
		_ = p.Kill() // in case the guard itself was killed
		<-p.ended
	}
}

// await polls until check passes, and gives up as soon as a program has ended.
func (g *processGroup) await(ctx context.Context, name string, check func() error) error {
	for {
		err := check()
		if err == nil {
			return nil
		}
		if ended := g.anyEnded(); ended != "" {
			return fmt.Errorf("%s ended:\n%s", ended, g.logTail(ended))
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w: %w\n%s", name, ctx.Err(), err, g.logTail(name))
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (g *processGroup) anyEnded() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	for name, p := range g.running {
		select {
		case <-p.ended:
			return name
		default:
		}
	}
	return ""
}

func (g *processGroup) logPath(name string) string { return filepath.Join(g.dir, name+".log") }

func (g *processGroup) logTail(name string) []byte {
	log, _ := os.ReadFile(g.logPath(name))
	return log[max(0, len(log)-2000):]
}
