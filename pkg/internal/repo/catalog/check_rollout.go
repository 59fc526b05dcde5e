package catalog

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/api"
)

func (f field) checkRollout(r api.Rollout, dir string) {
	if r.Select != nil {
		f.key("select").checkSelector(*r.Select)
	}
	f.key("order").checkOrder(r.Order)
	concurrency := f.key("concurrency")
	writtenAsZero := r.Concurrency == 0 && !concurrency.node.isNull()
	if r.Concurrency < 0 || writtenAsZero {
		concurrency.fail("concurrency is %d; write 1 or more", r.Concurrency)
	}
	if r.MaxLag != nil && *r.MaxLag < 0 {
		f.key("maxLag").fail("maxLag is %d; write a number of minor versions, 0 or more", *r.MaxLag)
	}
	f.key("done").checkCEL(r.Done)
	f.key("defer").checkCEL(r.Defer)
	f.key("defer").refuseQueries(r.Defer)
	names := map[string]Place{}
	f.key("beforeEach").checkUnitActions(r.BeforeEach, dir, names)
	f.key("afterEach").checkUnitActions(r.AfterEach, dir, names)
}

func (f field) checkOrder(order string) {
	if !f.checkableNow(order) {
		return
	}
	key, byLabel := strings.CutPrefix(order, "label:")
	if !byLabel {
		f.checkWord(order, "listed", "name", "label:KEY")
	} else if len(validation.IsQualifiedName(key)) > 0 {
		f.fail(`order: %s is not a label's key; write it as in "label:example.com/rank"`, quote(key))
	}
}

func (f field) checkUnitActions(actions []api.Action, dir string, names map[string]Place) {
	where := "in " + f.name + ", whose actions run in order for each unit"
	for i, a := range actions {
		at := f.item(i)
		at.checkUnique(a.Name, names)
		at.key("before").refuse(a.Before != "", where)
		at.key("after").refuse(a.After != "", where)
		at.key("when").refuse(a.When != nil, where)
		at.key("from").refuse(a.From != "", where)
		at.key("rollout").refuse(a.Rollout != nil, where)
		a.Rollout = nil
		at.checkAction(a, site{dir: dir})
	}
}
