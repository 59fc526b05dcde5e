package engine

import (
	"errors"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/admit"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/requeue"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

func TestLoopSleepsAsItsRequeueSays(t *testing.T) {
	const never = time.Hour
	for name, c := range map[string]struct {
		now               bool
		at, gap, signalAt time.Duration
		want              time.Duration
	}{
		"at once":                  {now: true, gap: time.Second, signalAt: never, want: 0},
		"until its time":           {at: time.Minute, signalAt: never, want: time.Minute},
		"until a signal":           {signalAt: time.Minute, want: time.Minute},
		"a signal before its time": {at: time.Minute, signalAt: time.Second, want: time.Second},
		"a signal waits out a gap": {gap: 2 * time.Second, signalAt: time.Second, want: 2 * time.Second},
		"a signal during the pass": {at: time.Minute, want: 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := newLoop(&Engine{Options: Options{Now: time.Now}}, "shop")
			began := time.Now()
			l.requeue = requeue.Requeue{Now: c.now, Gap: c.gap}
			if c.at > 0 {
				l.requeue.At = began.Add(c.at)
			}
			defer time.AfterFunc(c.signalAt, func() { l.inbox.send(signal{}) }).Stop()
			l.sleep(t.Context())
			if got := time.Since(began); got != c.want {
				t.Errorf("%s: it slept for %s, want %s", name, got, c.want)
			}
		})
	}
}

func TestInboxLosesNoSignal(t *testing.T) {
	for _, news := range []signal{{installation: true}, {inputs: true}, {peers: true}} {
		l := newLoop(&Engine{}, "shop")
		l.inbox.send(news)
		l.inbox.send(signal{deleted: []string{"part"}})
		if got := l.inbox.take(); !got.isNews() || len(got.deleted) != 1 {
			t.Errorf("%+v became %+v", news, got)
		}
		if l.inbox.take().isNews() {
			t.Errorf("%+v is news twice", news)
		}
	}
}

func TestHopThatGoesOnWakesForWhatCouldReplaceIt(t *testing.T) {
	opens := time.Unix(1000, 0)
	approve := problem.Run("to start now", problem.Approve("shop", "2.0.0/outside-window"))
	admission := admit.Admission{
		Decision:   decide.Decision{Kind: decide.Continue},
		Reconsider: step.Outcome{Peers: true, Wake: opens, Remedies: []problem.Remedy{approve}},
	}
	for _, state := range []step.State{step.Failed, step.Held, step.Working} {
		got := withRejectedAlternatives(resultOf(step.Outcome{State: state}), admission)
		if !got.Peers || got.Wake != opens || got.Remedies[len(got.Remedies)-1].String() != approve.String() {
			t.Errorf("got %+v", got)
		}
	}
}

func TestOnlyALastingErrorBlocks(t *testing.T) {
	for err, want := range map[error]api.Phase{
		errors.New("no"):                        api.PhaseBlocked,
		apierrors.NewServiceUnavailable("soon"): "",
		store.ErrOvertaken:                      "",
	} {
		if got := refusal(err); got.Phase != want || got.transient != (want == "") {
			t.Errorf("%v gives %+v", err, got)
		}
	}
}

func TestLoopRetiresOnceNeitherWantedNorStored(t *testing.T) {
	wanting := func(products string) *Wanted {
		repository := catalog.Open(fstest.MapFS{"clusters/prod.yaml": {Data: []byte(products)}})
		cluster, err := repository.Cluster("prod")
		return &Wanted{Repository: repository, Cluster: cluster, Err: err}
	}
	for name, c := range map[string]struct {
		wanted *Wanted
		stored metav1.ObjectMeta
		want   bool
	}{
		"gone":             {wanted: wanting("products: {}"), want: true},
		"stored":           {wanted: wanting("products: {}"), stored: metav1.ObjectMeta{UID: "u"}},
		"wanted":           {wanted: wanting("products: {shop: {version: 1.0.0}}")},
		"an unusable file": {wanted: wanting("")},
		"no commit":        {},
	} {
		e := &Engine{loops: map[string]*loop{}, registry: peers.NewRegistry(t.Context(), "state", time.Now, nil)}
		e.latest.Store(&commit{Wanted: c.wanted})
		l := e.addLoops(nil, []*api.Installation{{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}})[0]
		l.memory.stored = stored{file: &store.File{Stored: &api.Installation{ObjectMeta: c.stored}}, record: record.New()}
		if got := e.retire(l); got != c.want || (len(e.loops) == 0) != c.want || (e.registry.Size() == 0) != c.want {
			t.Errorf("%s: retired is %t, with %d loops left", name, got, len(e.loops))
		}
	}
}
