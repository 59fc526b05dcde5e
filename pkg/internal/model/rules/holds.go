package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Hold is something that an object takes, and that no other object can have at the same time.
type Hold struct {
	// What names the thing that is held, such as "the host port 9100/TCP".
	What string
	// Sure is set if two objects that take it can never both work. Otherwise that depends on where their pods run.
	Sure bool
}

// Contested returns something that a new object needs and an old object holds. Claims has the access modes of each
// claim that is known.
func Contested(next, old *unstructured.Unstructured, claims map[object.ID][]string) (Hold, bool) {
	taken := holds(old, claims)
	var unsure []Hold
	for _, hold := range holds(next, claims) {
		at := slices.IndexFunc(taken, func(other Hold) bool { return other.What == hold.What })
		if at < 0 {
			continue
		}
		if strings.HasPrefix(hold.What, hostPort) && selectDifferentNodes(podSpec(next), podSpec(old)) {
			continue
		}
		if hold.Sure && taken[at].Sure {
			return hold, true
		}
		unsure = append(unsure, Hold{What: hold.What})
	}
	if len(unsure) > 0 {
		return unsure[0], true
	}
	if hasAntiAffinityTo(next, old) || hasAntiAffinityTo(old, next) {
		return Hold{What: "a node without the other's pods"}, true
	}
	return Hold{}, false
}

const hostPort = "the host port "

func holds(u *unstructured.Unstructured, claims map[object.ID][]string) (all []Hold) {
	take := func(sure bool, format string, args ...any) {
		all = append(all, Hold{fmt.Sprintf(format, args...), sure})
	}
	switch id := object.IDOf(u); {
	case id.GroupKind() == object.Service:
		for _, port := range object.Maps(u.Object, "spec", "ports") {
			if number := object.Number(port, "nodePort"); number != 0 {
				take(true, "the node port %d", number)
			}
		}
		for field, sure := range map[string]bool{"clusterIP": true, "loadBalancerIP": false} {
			if address := object.Text(u.Object, "spec", field); address != "" && address != "None" {
				take(sure, "the address %s", address)
			}
		}
	case id.Group == "networking.k8s.io" && id.Kind == "Ingress":
		for _, rule := range object.Maps(u.Object, "spec", "rules") {
			for _, path := range object.Maps(rule, "http", "paths") {
				take(false, "the route %s%s", object.Text(rule, "host"), object.Text(path, "path"))
			}
		}
	case id.Group == "scheduling.k8s.io" && u.Object["globalDefault"] == true:
		take(true, "the place of the default priority class")
	}
	pod := podSpec(u)
	for _, container := range object.Maps(pod, "containers") {
		for _, port := range object.Maps(container, "ports") {
			number := object.Number(port, "hostPort")
			if pod["hostNetwork"] == true {
				number = object.Number(port, "containerPort")
			}
			if number != 0 {
				take(u.GetKind() == "DaemonSet" && pod["affinity"] == nil, hostPort+"%d/%s",
					number, cmp.Or(object.Text(port, "protocol"), "TCP"))
			}
		}
	}
	for _, volume := range object.Maps(pod, "volumes") {
		claim := object.ID{
			Kind:      object.Claim.Kind,
			Namespace: u.GetNamespace(),
			Name:      object.Text(volume, "persistentVolumeClaim", "claimName"),
		}
		if modes := claims[claim]; len(modes) == 1 && strings.HasPrefix(modes[0], "ReadWriteOnce") {
			take(modes[0] == "ReadWriteOncePod", "%s, which is %s,", claim, modes[0])
		}
	}
	return all
}

// podSpec returns the pod spec of a Pod, or of a workload that keeps pods running. It returns nil for any other object.
func podSpec(u *unstructured.Unstructured) map[string]any {
	pointer := "/spec/template/spec"
	if id := object.IDOf(u); id.GroupKind() == object.Pod {
		pointer = "/spec"
	} else if replicas, set := fields.At(u.Object, Replicas); id.Group != "apps" || (set && replicas == int64(0)) {
		return nil
	}
	value, _ := fields.At(u.Object, pointer)
	spec, _ := value.(map[string]any)
	return spec
}

// selectDifferentNodes reports whether two pods select different nodes.
func selectDifferentNodes(a, b map[string]any) bool {
	selector, _ := a["nodeSelector"].(map[string]any)
	for label, value := range selector {
		if other := object.Text(b, "nodeSelector", label); other != "" && other != value {
			return true
		}
	}
	return false
}

// hasAntiAffinityTo reports whether the pods of workload a must not run beside the pods of workload b.
func hasAntiAffinityTo(a, b *unstructured.Unstructured) bool {
	podLabels, _, _ := unstructured.NestedStringMap(b.Object, "spec", "template", "metadata", "labels")
	terms := object.Maps(podSpec(a), "affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
	return podSpec(b) != nil && a.GetNamespace() == b.GetNamespace() && slices.ContainsFunc(terms, func(term map[string]any) bool {
		var written metav1.LabelSelector
		content, _ := term["labelSelector"].(map[string]any)
		if content == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(content, &written) != nil {
			return false
		}
		selector, err := metav1.LabelSelectorAsSelector(&written)
		return err == nil && selector.Matches(labels.Set(podLabels))
	})
}

// MayHold reports whether an object is of a kind that Contested knows.
func MayHold(id object.ID) bool {
	return id.Group == "apps" || id.GroupKind() == object.Pod ||
		id.GroupKind() == object.Service || id.Kind == "Ingress" || id.Kind == "PriorityClass"
}
