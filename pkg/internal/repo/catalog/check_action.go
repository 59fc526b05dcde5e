package catalog

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// A site describes where an action is written.
type site struct {
	// dir is the release's folder. It is empty for an action that has been filled in.
	dir string
	// absent lists the CEL variables that the action's wait or verify cannot read.
	absent []string
}

// CheckAction checks an action whose templates have been filled in. The content of its patch and its rollout may still
// hold templates, because they are filled in for each object.
func CheckAction(a api.Action) error {
	var faults report
	faults.root(nil).checkAction(a, site{})
	for i := range faults.faults {
		faults.faults[i].Message = "action " + a.Name + ": " + faults.faults[i].Message
	}
	return faults.err()
}

func (f field) checkAction(a api.Action, s site) {
	f.templated = f.templated || s.dir != ""
	f.key("name").checkName(a.Name)
	if a.Name == "prune" {
		f.key("name").fail("the name prune is kept for the approval of a large prune; rename the action")
	}
	f.checkOccasion(a)
	f.key("timeout").checkDuration(string(a.Timeout))
	f.checkOneOf("an action", "job, patch, delete, storageVersion, create, verify, wait and approval",
		a.Job != "", a.Patch != nil, a.Delete != nil, a.StorageVersion != nil,
		a.Create != nil, a.Verify != nil, a.Wait != nil, a.Approval != "")
	f.checkVerbs(a, s)

	onLiveObjects := a.Patch != nil || a.Delete != nil
	f.key("optional").refuse(a.Optional && !onLiveObjects && a.StorageVersion == nil, "but on a patch, delete or storageVersion")
	f.key("rollout").refuse(a.Rollout != nil && !onLiveObjects, "but on a component, patch or delete")
	if a.Rollout != nil && onLiveObjects {
		at := f.key("rollout")
		at.templated = true
		at.key("select").refuse(a.Rollout.Select != nil,
			"in an action's rollout, whose units are the objects that the action selects")
		at.key("maxLag").refuse(a.Rollout.MaxLag != nil, "but in a component's rollout")
		at.checkRollout(*a.Rollout, s.dir)
	}
}

func (f field) checkOccasion(a api.Action) {
	if a.Before != "" && a.After != "" {
		f.key("after").fail("the action has both before and after; keep one")
	}
	if a.When != nil && len(a.When) == 0 {
		f.key("when").fail("when is empty; list any of install, upgrade, change, uninstall and irreversible, or remove it")
	}
	for i, word := range a.When {
		if at := f.key("when").item(i); at.literal(word) {
			at.checkWord(word, Install, Upgrade, Change, Uninstall, Irreversible)
		}
	}
	for name, component := range map[string]string{"before": a.Before, "after": a.After} {
		f.key(name).refuse(component != "" && slices.Equal(a.When, []string{Irreversible}),
			"with when: [irreversible], which runs before the hop's first step")
	}
	if at := f.key("from"); at.literal(a.From) {
		at.checkOptionalRange(a.From)
		at.refuse(a.From != "" && len(a.When) == 1 && a.When[0] == Install, "on a first install")
	}
}

func (f field) checkOneOf(subject, choices string, given ...bool) {
	count := 0
	for _, isGiven := range given {
		if isGiven {
			count++
		}
	}
	if count == 0 && len(f.report.misspelt[f.node]) == 0 {
		f.fail("%s needs exactly one of %s, and this has 0; add one that is not empty", subject, choices)
	} else if count > 1 {
		f.fail("%s needs exactly one of %s, and this has %d; write one to each", subject, choices, count)
	}
}

func (f field) checkVerbs(a api.Action, s site) {
	f.key("approval").checkableNow(a.Approval)
	if a.Job != "" && f.key("job").literal(a.Job) && s.dir != "" {
		f.key("job").resolvePath(s.dir, a.Job)
	}
	if a.Patch != nil {
		f.key("patch").checkPatch(*a.Patch)
	}
	if a.Delete != nil {
		f.key("delete").key("select").checkLiveSelector(a.Delete.Select)
	}
	if a.StorageVersion != nil {
		f.key("storageVersion").checkStorageVersion(*a.StorageVersion)
	}
	if at := f.key("wait"); a.Wait != nil && hasOnlyFor(*a.Wait) {
		at.key("for").fail("for is how long until must hold, and there is no until; to wait for a fixed time, write duration")
	} else if a.Wait != nil {
		at.checkOneOf("a wait", "until and duration", a.Wait.Until != "", a.Wait.Duration != "")
		at.key("until").checkCEL(a.Wait.Until, s.absent...)
		at.key("duration").checkDuration(string(a.Wait.Duration))
		at.key("for").checkDuration(string(a.Wait.For))
		at.key("for").refuse(a.Wait.For != "" && a.Wait.Until == "", "without until")
	}
	if a.Create != nil {
		f.key("create").checkCreate(*a.Create, s)
	}
	if at := f.key("verify"); a.Verify != nil && at.key("expect").present(a.Verify.Expect) {
		at.key("expect").checkCEL(a.Verify.Expect, s.absent...)
		at.key("for").checkDuration(string(a.Verify.For))
	}
}

func hasOnlyFor(w api.Wait) bool { return w.For != "" && w.Until == "" && w.Duration == "" }

func (f field) checkCreate(c api.Create, s site) {
	if at := f.key("file"); at.present(c.File) && at.literal(c.File) && s.dir != "" {
		at.resolvePath(s.dir, c.File)
	}
	f.key("until").checkCEL(c.Until)
	f.key("failed").checkCEL(c.Failed)
}

func (f field) checkLiveSelector(sel api.Selector) {
	if sel.Kind == "" {
		f.fail("select needs a kind, to find live objects; add one, as in {kind: Deployment}")
	}
	f.checkSelector(sel)
}

func (f field) checkStorageVersion(s api.StorageVersion) {
	if at := f.key("to"); at.present(s.To) && at.literal(s.To) && len(validation.IsDNS1035Label(s.To)) > 0 {
		at.fail("to %s is no version of a CRD; write it without its group, as in v1", quote(s.To))
	}
	switch at := f.key("select"); {
	case s.Select.Kind != "" && s.Select.Kind != object.CRD.Kind:
		at.key("kind").fail("storageVersion selects CRDs, not a %s; select by name, as in {name: \"*.example.com\"}", s.Select.Kind)
	case s.Select.Name+s.Select.Labels+s.Select.Where == "":
		at.fail("select would pick every CRD of the cluster; give it a name or labels, as in {name: \"*.example.com\"}")
	default:
		at.checkSelector(s.Select)
	}
}

func (f field) checkPatch(p api.Patch) {
	f.key("select").checkLiveSelector(p.Select)
	f.checkOneOf("a patch", "merge and json", len(p.Merge) > 0, len(p.JSON) > 0)
	f.templated = true
	for i, operation := range p.JSON {
		f.key("json").item(i).checkOperation(operation)
	}
}

// checkOperation checks an operation of a JSON patch.
func (f field) checkOperation(operation map[string]any) {
	op, _ := operation["op"].(string)
	if at := f.key("op"); at.present(op) && at.checkableNow(op) {
		at.checkWord(op, "add", "remove", "replace", "move", "copy", "test")
	}
	pointers := []string{"path"}
	switch op {
	case "move", "copy":
		pointers = append(pointers, "from")
	case "add", "replace", "test":
		if _, given := operation["value"]; !given {
			f.fail("the operation %s has no value; add one", op)
		}
	}
	for _, name := range pointers {
		if pointer, _ := operation[name].(string); f.key(name).present(pointer) && f.key(name).checkableNow(pointer) {
			f.key(name).checkPointer(pointer)
		}
	}
}
