package child

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// process is a child, as its parent sees it.
type process struct {
	cmd    *exec.Cmd
	out    *gob.Encoder
	in     *gob.Decoder
	stderr stderrScanner
	// expiry ends the process when it has been idle for too long.
	expiry *time.Timer
}

// program returns the path of the running program. Linux's link still leads to the program after its file was replaced.
func program() string {
	const link = "/proc/self/exe"
	if _, err := os.Stat(link); err == nil {
		return link
	}
	if path, err := os.Executable(); err == nil {
		return path
	}
	return os.Args[0]
}

func start() (*process, error) {
	p := &process{cmd: exec.Command(program())}
	p.cmd.Args = []string{"hopwise", "(rendering)"}
	p.cmd.Env = []string{marker + "=1"}
	p.cmd.Stderr = &p.stderr
	if zone, set := os.LookupEnv("TZ"); set {
		p.cmd.Env = append(p.cmd.Env, "TZ="+zone)
	}
	stdin, inErr := p.cmd.StdinPipe()
	stdout, outErr := p.cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("a process for rendering cannot be started: %w", err)
	}
	p.out = gob.NewEncoder(stdin)
	p.in = gob.NewDecoder(stdout)
	return p, nil
}

func (p *process) kill() { _ = p.cmd.Process.Kill() } // It may have ended already.

func (p *process) end() {
	p.kill()
	_ = p.cmd.Wait()
}

// job is one run of a task.
type job struct {
	Call
	limit   time.Duration
	request message
}

// run runs a job in the process. If it returns an error, it has ended the process.
func (p *process) run(ctx context.Context, j job) (message, error) {
	limited, cancel := context.WithTimeout(ctx, j.limit)
	defer cancel()
	cancelKill := context.AfterFunc(limited, p.kill)
	reply, err := p.converse(&j)
	if cancelKill() && err == nil {
		return reply, nil
	}
	p.end()
	switch {
	case ctx.Err() != nil:
		return reply, context.Cause(ctx)
	case limited.Err() != nil:
		return reply, &limitError{place: j.Place, cause: fmt.Sprintf("rendering exceeds the limit of %.0f seconds; "+
			"make it do less", j.limit.Seconds())}
	}
	return reply, p.stderr.explain(j.Place, p.cmd.ProcessState, j.request.Memory)
}

// converse sends the request, and answers the task until its result comes.
func (p *process) converse(j *job) (m message, err error) {
	for err = p.out.Encode(j.request); err == nil; {
		m = message{}
		err = p.in.Decode(&m)
		switch {
		case err != nil, m.Kind == result:
			return m, err
		case m.Kind == place:
			j.Place = m.Name
		default:
			err = p.out.Encode(resultOf(j.answers[m.Name](struct{}{}, m.Body)))
		}
	}
	return m, err
}
