package admit

import (
	"bytes"
	"context"
	"fmt"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// memoryGate refuses a large hop that would get the process killed, and every other product's work with it.
func memoryGate(_ context.Context, facts Facts, d decide.Decision) Result {
	hop := d.Hop()
	if facts.Memory == 0 || hop.Release == nil || hop.Kind == plan.Uninstall {
		return Result{}
	}
	own := inHop.of(hop.Release)
	if own < facts.Memory/smallShare {
		return Result{}
	}
	var others int64
	for _, position := range facts.Others.Positions() {
		if position.Target != nil {
			others += inHop.of(position.Target)
		} else if position.Installed != nil {
			others += atRest.of(position.Installed)
		}
	}
	if own+others <= facts.Memory {
		return Result{}
	}
	return Result{Refused: fmt.Errorf("%s needs about %d MiB of memory, and the other products now take %d of the %d MiB that Hopwise has for them\n"+
		"raise the agent's memory limit, or GOMEMLIMIT, to %d MiB", hop, own>>20, others>>20, facts.Memory>>20, limitFor(own+others)>>20)}
}

// smallShare makes a hop small if it needs less than this part of the memory. A small hop always passes, so that the commit
// which raises the agent's limit can be applied.
const smallShare = 16

// limitFor returns a limit that leaves room for a need. A quarter of the limit is headroom, and the rest of this margin is for growth.
func limitFor(need int64) int64 { return need * 3 / 2 }

// memoryRate is the live heap that a release takes for each of its bytes, fields and objects. The rates are from heap profiles.
type memoryRate struct{ perByte, perField, perObject int64 }

var (
	atRest = memoryRate{perByte: 3, perField: 150, perObject: 4 << 10}
	inHop  = memoryRate{perByte: 6, perField: 300, perObject: 6 << 10}
)

func (r memoryRate) of(release *render.Release) (need int64) {
	for _, o := range release.Objects() {
		need += r.perObject + r.perByte*int64(len(o.JSON))
		if o.ID.GroupKind() != object.CRD { // The cache drops a CRD's schemas.
			fields := bytes.Count(o.JSON, []byte(`":`)) - bytes.Count(o.JSON, []byte(`\":`))
			need += r.perField * int64(fields)
		}
	}
	return need
}
