package histories

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// object is one of the product's, with a strategic merge patch that changes a field that every release sets.
type object struct{ resource, name, edit string }

// lasting are the objects that every release has, and that hold no data.
var lasting = []object{
	{h.ConfigMaps, "settings", `{"data": {"size": "edited"}}`},
	{h.Secrets, "keys", `{"stringData": {"token": "edited"}}`},
	{h.Deployments, "web", `{"spec": {"template": {"spec": {"containers": [
		{"name": "main", "env": [{"name": "SIZE", "value": "edited"}]}]}}}}`},
}

func (p *player) edit(o object) {
	_, err := p.Resource(o.resource, p.NS).Patch(p.T.Context(), o.name, types.StrategicMergePatchType, []byte(o.edit),
		metav1.PatchOptions{FieldManager: "someone"})
	if !apierrors.IsNotFound(err) {
		p.Must(err)
	}
}

// remove deletes an object, and returns it as it last was, or nil if there was none.
func (p *player) remove(o object) (u *unstructured.Unstructured) {
	p.Eventually(func() error {
		u = p.Find(o.resource, o.name)
		if u == nil {
			return nil
		}
		return p.Resource(o.resource, p.NS).Delete(p.T.Context(), o.name, metav1.DeleteOptions{
			Preconditions:     &metav1.Preconditions{ResourceVersion: new(u.GetResourceVersion())},
			PropagationPolicy: new(metav1.DeletePropagationBackground),
		})
	})
	if u != nil {
		p.removedByHand[u.GetUID()] = true
	}
	return u
}

func (p *player) createAsStranger(name string) {
	u := &unstructured.Unstructured{}
	p.Must(yaml.Unmarshal([]byte(h.ConfigMap(name, "a stranger's")), u))
	u, err := p.Resource(h.ConfigMaps, p.NS).Create(p.T.Context(), u, metav1.CreateOptions{FieldManager: "stranger"})
	p.Must(err)
	p.strangers[u.GetUID()] = true
}

// takeName creates the ConfigMap of a release, or of the one whose approval is awaited. It acts only while the agent
// stands still, as no program can see an object that comes between its check and its write.
func (p *player) takeName(v version) {
	s, answered := p.answer()
	awaitsApproval := s.Phase == api.PhaseWaiting && len(s.Approvals) > 0
	if awaitsApproval {
		v = versionIn(s.Approvals[0])
	}
	name := ownConfigMap(v)
	still := answered && (s.Phase.AtRest() || awaitsApproval)
	if still && !slices.ContainsFunc(p.timeline.UpToNow(), func(c change) bool { return c.Name() == name }) {
		p.timeline.Note("the stranger creates "+name, nil)
		p.createAsStranger(name)
		p.takenNames = append(p.takenNames, name)
	}
}

// addWidget creates the user's custom object, as soon as the server takes it.
func (p *player) addWidget() {
	if p.widget != "" {
		return
	}
	stored := h.Field(p.Find(h.CRDs, h.WidgetCRD), "spec.versions.0.name")
	if stored == "" {
		return
	}
	u := &unstructured.Unstructured{}
	p.Must(yaml.Unmarshal([]byte(p.Expand(h.Widget(stored, "mine", "{size: 7}"))), u))
	u, err := p.Resource(h.Widgets(stored), p.NS).Apply(p.T.Context(), "mine", u, metav1.ApplyOptions{FieldManager: "user"})
	if !apierrors.IsNotFound(err) {
		p.Must(err)
		p.widget = u.GetUID()
	}
}

// expireJobs does what their time to live would do in a day. After that, only the record knows that they ran.
func (p *player) expireJobs() {
	for _, job := range p.List(h.Jobs) {
		if h.Field(&job, "spec.ttlSecondsAfterFinished") != "" {
			p.remove(object{resource: h.Jobs, name: job.GetName()})
		}
	}
}
