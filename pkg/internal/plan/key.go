package plan

import (
	"strconv"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// StepKind says what a step is about. The words are stored in records.
type StepKind string

// The kinds of step.
const (
	CRDsStep      StepKind = "crds"
	ComponentStep StepKind = "component"
	RolloutStep   StepKind = "rollout"
	RemovalStep   StepKind = "removal"
	ActionStep    StepKind = "action"
	HooksStep     StepKind = "hooks"
	// HealthStep waits for a component whose hooks did not.
	HealthStep StepKind = "health"
	// RewriteStep rewrites the stored objects of a CRD that drops a version.
	RewriteStep StepKind = "rewrite"
	// ImagesStep has a node pull the hop's images.
	ImagesStep StepKind = "images"
	PruneStep  StepKind = "prune"
)

// Part is one stage of a unit's change.
type Part string

// The parts, in the order in which they run.
const (
	BeforePart  Part = "before"
	ChangePart  Part = "change"
	SettledPart Part = "settled"
	AfterPart   Part = "after"
)

// Key identifies a step of a hop, or a smaller step within such a step.
type Key struct {
	Kind StepKind `json:"kind"`
	// Name is the name of the component, action or CRD.
	Name string `json:"name,omitempty"`
	// Event is Helm's name for when hooks run, such as pre-upgrade.
	Event string `json:"event,omitempty"`
	// Wave is set where hooks run between sync waves. It is the last wave before those hooks.
	Wave string `json:"wave,omitempty"`
	// Object names one unit of a rollout, or one hook.
	Object string `json:"object,omitempty"`
	Part   Part   `json:"part,omitempty"`
	// Action names the action that runs before or after a unit.
	Action string `json:"action,omitempty"`
}

// Prune is the key of a hop's last step.
var Prune = Key{Kind: PruneStep}

// Images is the key of the pull that comes before a hop's point of no return.
var Images = Key{Kind: ImagesStep}

// For returns the key of one unit or hook of the step.
func (k Key) For(id object.ID) Key {
	k.Object = id.String()
	return k
}

// At returns the key of one part of a unit's change. The action is empty except for BeforePart and AfterPart.
func (k Key) At(part Part, action string) Key {
	k.Part = part
	k.Action = action
	return k
}

func (k Key) atWave(wave int) Key {
	k.Wave = strconv.Itoa(wave)
	return k
}

// Step returns the key of the hop's top-level step that contains k. That may be k itself.
func (k Key) Step() Key { return Key{Kind: k.Kind, Name: k.Name, Event: k.Event, Wave: k.Wave} }

// Unit returns the key of the unit that k is a part of. That may be k itself.
func (k Key) Unit() Key { return k.At("", "") }

// Applies reports whether the key identifies a step that applies objects.
func (k Key) Applies() bool {
	return k.Object == "" && (k.Kind == CRDsStep || k.Kind == ComponentStep || k.Kind == RolloutStep)
}

// String gives the name that people see, such as "component app".
func (k Key) String() string {
	text := k.Kind.Prefix() + k.Name
	if k.Event != "" {
		text = k.Event + " " + text
	}
	if k.Wave != "" {
		text += " at wave " + k.Wave
	}
	if k.Object != "" {
		text += "/" + k.Object
	}
	if k.Part != "" {
		text += "/" + strings.TrimSpace(string(k.Part)+" "+k.Action)
	}
	return text
}

// Prefix returns the words that come before a step's name.
func (k StepKind) Prefix() string {
	switch k {
	case CRDsStep:
		return "CRDs of "
	case ComponentStep, ActionStep:
		return string(k) + " "
	case RewriteStep:
		return "stored objects of "
	case PruneStep, ImagesStep:
		return string(k)
	}
	return string(k) + " of "
}
