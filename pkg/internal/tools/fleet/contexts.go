package fleet

import (
	"context"
	"fmt"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/status"
)

const (
	// ContextTimeout is how long one cluster may hold up the table.
	ContextTimeout = 10 * time.Second
	contextsAtOnce = 32
)

// Context is the state of the installations in one context of a kubeconfig.
type Context struct {
	Context  string          `json:"context"`
	Error    string          `json:"error,omitempty"`
	Products []status.Report `json:"products"`
	// Warning is about the whole cluster. Each product's report has it too.
	Warning string `json:"-"`
}

// Ask reads one context. It need not fill in the context's name.
type Ask func(ctx context.Context, name string) (Context, error)

// AskContexts reads contexts in parallel. A context that fails, or does not answer in time, has its Error set.
func AskContexts(ctx context.Context, names []string, ask Ask) ([]Context, error) {
	rows := make([]Context, len(names))
	slots := make(chan struct{}, contextsAtOnce)
	var asking sync.WaitGroup
	for i, name := range names {
		slots <- struct{}{}
		asking.Go(func() {
			rows[i] = askContext(ctx, name, ask)
			rows[i].Context = name
			<-slots
		})
	}
	asking.Wait()
	return rows, ctx.Err()
}

func askContext(ctx context.Context, name string, ask Ask) Context {
	ctx, cancel := context.WithTimeout(ctx, ContextTimeout)
	defer cancel()
	// The read is abandoned on a timeout, because a credential plugin that waits for a login ignores ctx.
	answer := make(chan Context, 1)
	go func() {
		row, err := ask(ctx, name)
		if err != nil {
			row = Context{Error: err.Error(), Products: []status.Report{}}
		}
		answer <- row
	}()
	select {
	case row := <-answer:
		return row
	case <-ctx.Done():
		return Context{Error: fmt.Sprintf("no answer in %s", ContextTimeout), Products: []status.Report{}}
	}
}
