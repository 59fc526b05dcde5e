package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// migrate fills in what format 1 stored differently. There, steps were keyed by the names that people see, and an
// entry's state followed from which of its fields were empty.
func (r *Record) migrate(entries []storedEntry, journal []byte) error {
	for i := range entries {
		entries[i].State = entries[i].format1State()
	}
	var old struct {
		Hop struct {
			Steps map[string]*Step `json:"steps"`
		} `json:"hop"`
	}
	hop := r.Journal.Hop
	if err := unmarshal(journal, &old); err != nil || hop == nil {
		return err
	}
	hop.Steps = Steps{}
	hop.Ran = hop.Irreversible != ""
	for name, s := range old.Hop.Steps {
		key, err := parseFormat1Key(name, old.Hop.Steps)
		if err != nil {
			return err
		}
		if len(s.Targets) == 1 && r.isFormat1Task(key) {
			s.Token = hop.token(name, s)
		}
		hop.Steps[key] = s
	}
	return nil
}

func (e storedEntry) format1State() State {
	switch {
	case e.Reason != "":
		return Kept
	case e.Adopted && e.Fields == "":
		return Adopting
	case e.Adopted:
		return Adopted
	case e.Fields != "":
		return Applied
	case e.Altered:
		return Deleted
	}
	return Pending
}

// isFormat1Task tells a Job or hook from a patch or delete, which has targets too.
func (r *Record) isFormat1Task(key plan.Key) bool {
	if key.Kind == plan.HooksStep {
		return true
	}
	if r.Target == nil || (key.Object != "" && key.Action == "") {
		return false
	}
	actions := slices.Clone(r.Target.Actions)
	if key.Action != "" {
		actions = nil
		for _, a := range r.Target.Actions {
			if key.Kind == plan.ActionStep && a.Name == key.Name {
				actions = plan.Step{Action: a}.Actions()
			}
		}
		for _, c := range r.Target.Components {
			if key.Kind == plan.RolloutStep && c.Name == key.Name {
				actions = plan.Step{Rollout: c.Rollout}.Actions()
			}
		}
	}
	return slices.ContainsFunc(actions, func(a api.Action) bool { return a.Name == cmp.Or(key.Action, key.Name) && a.Job != "" })
}

func parseFormat1Key(name string, steps map[string]*Step) (plan.Key, error) {
	outer, inner, _ := strings.Cut(name, "/")
	key := plan.Key{Object: inner}
	// An object's name has a slash of its own, so a part is known by its unit being a step.
	if at := strings.LastIndex(inner, "/"); at >= 0 && steps[outer+"/"+inner[:at]] != nil {
		part, action, _ := strings.Cut(inner[at+1:], " ")
		key.Object = inner[:at]
		key.Part = plan.Part(part)
		key.Action = action
	}
	if event, component, found := strings.Cut(outer, " "+plan.HooksStep.Prefix()); found {
		key.Kind = plan.HooksStep
		key.Event = event
		key.Name = component
		return key, nil
	}
	for _, kind := range []plan.StepKind{
		plan.CRDsStep, plan.ComponentStep, plan.RolloutStep, plan.RemovalStep, plan.ActionStep, plan.RewriteStep, plan.PruneStep,
	} {
		if rest, found := strings.CutPrefix(outer, kind.Prefix()); found {
			key.Kind = kind
			key.Name = rest
			return key, nil
		}
	}
	return key, fmt.Errorf("the journal has a step of no known kind: %s", name)
}

// CompleteBaseline is the part of the migration that needs the cluster. Format 1 has no digest of an object's values,
// and no time of its last write, so both are taken as they are when the object is first seen. That alone is no reason
// to store the record.
func (e *Entry) CompleteBaseline(live func() Baseline) {
	if e.Values == "" {
		now := live()
		e.Values = now.Values
		e.Written = now.Written
	}
}

// memo returns a component's memo. Format 1 has no revision of a chart, and its writer never went above 2. Such a
// component can also be in a record of format 2, until it is rendered again.
func (c storedComponent) memo() render.Memo {
	memo := render.Memo(c.Memo)
	if c.Chart != "" && memo.Revision == 0 {
		memo.Revision = 2
	}
	return memo
}
