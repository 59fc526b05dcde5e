package review

import (
	"errors"
	"fmt"
	"reflect"

	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// dryRun is the way to find out what the review cannot.
const dryRun = "to find out, run hopwise apply --dry-run against the cluster"

// describeFailure flags the planner's error. It tells the kinds of error apart by what the planner was asked for.
func (o *outcome) describeFailure() {
	target, err := o.after.Target(o.after.From)
	o.group.To = target.Version.String()
	_, isFault := errors.AsType[catalog.Errors](o.err)
	adoptionFailed := o.after.Installed == nil && o.adopted
	otherProduct := o.after.Installed != nil && o.after.Installed.Scope.Product != o.product
	switch order := target.Version.Compare(o.after.From); {
	case err == nil && isFault:
		o.cannotRender(o.err)
	case err != nil, adoptionFailed, otherProduct:
		o.flag(hazard.Refusal(hazard.Broken, "%v", o.err))
	case target.Release != nil && target.Release.Spec.Withdrawn != "":
		o.flag(hazard.Refusal(hazard.Withdrawn, "%v", o.err))
	case order < 0:
		o.flag(hazard.Refusal(hazard.Downgrade, "%v%s", o.err, o.revertHint()))
	default:
		o.flag(hazard.Refusal(hazard.NoPath, "%v", o.err))
	}
}

// revertHint explains that what looks like a downgrade may be the revert of an upgrade that never finished.
func (o *outcome) revertHint() string {
	if o.reported || o.adopted {
		return ""
	}
	text := fmt.Sprintf("\nthat holds if the cluster has finished the upgrade to %s"+
		"\nif that upgrade has failed or not begun, and has run no irreversible step, the agent takes this revert", o.after.From)
	if o.Reported == nil {
		return text + "\nto review from the versions that clusters report, add --fleet"
	}
	return text + "\nthe cluster has no report of it; hopwise status shows which it is"
}

// unsure says why a rendering that fails here may succeed in the cluster, and how to find out. The cause is "" if the
// rendering would fail in the cluster too.
func unsure(err error) (cause, remedy string) {
	if guess, guessed := errors.AsType[render.GuessError](err); guessed {
		return "it cannot be rendered here, as " + guess.Cause(), guess.Remedy()
	}
	return "", ""
}

// cannotRender flags a rendering error as a refusal, unless the cause may be something that only the cluster has.
func (o *outcome) cannotRender(err error) {
	if err == nil {
		return
	}
	cause, remedy := unsure(err)
	switch {
	case cause == "":
		o.flag(hazard.Refusal(hazard.Broken, "%v", err))
	case !o.failedAlikeInBase(err):
		o.flag(hazard.Warning(hazard.Unknown, "%s\n%v\n%s", cause, err, remedy))
	}
}

// failedAlikeInBase reports whether the base fails with the same error, for the same version and the same entry.
func (o *outcome) failedAlikeInBase(err error) bool {
	sameError := o.baseErr != nil && o.baseErr.Error() == err.Error()
	return sameError && o.group.From == o.group.To && sameContent(o.before.Entry, o.after.Entry)
}

func sameContent(before, after *catalog.Entry) bool {
	return before != nil && reflect.DeepEqual(before.Spec, after.Spec)
}

// describeBase says why what the cluster runs is not known.
func (o *outcome) describeBase() {
	if o.baseErr == nil {
		return
	}
	if cause, remedy := unsure(o.baseErr); cause != "" && o.running != nil {
		o.flag(hazard.Warning(hazard.Unknown, "what the cluster runs is not known for sure: %s\n%v\n%s", cause, o.baseErr, remedy))
	} else {
		o.flag(hazard.Warning(hazard.Unknown, "the base is broken, so what the cluster runs is not known for sure\n"+
			"%v\n%s", o.baseErr, dryRun))
	}
}
