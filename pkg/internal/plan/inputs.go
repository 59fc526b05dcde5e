package plan

import (
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Inputs returns the Secrets and ConfigMaps that the entry reads: those of its valuesFrom, and then those of its varsFrom.
func (p *Planner) Inputs() []object.ID { return append(p.ValueSources(), p.VarSources()...) }

// ValueSources returns the object that each item of the entry's valuesFrom names.
func (p *Planner) ValueSources() (ids []object.ID) {
	for _, from := range p.Entry.Spec.ValuesFrom {
		id, known := p.holder(from.Secret, from.ConfigMap)
		if !known {
			return nil
		}
		ids = append(ids, id)
	}
	return ids
}

// VarSources returns the object that each item of the entry's varsFrom names. Without substitute, none is read.
func (p *Planner) VarSources() (ids []object.ID) {
	for _, from := range p.Entry.Spec.VarsFrom {
		id, known := p.holder(from.Secret, from.ConfigMap)
		if !known || !p.Entry.Spec.Substitute {
			return nil
		}
		ids = append(ids, id)
	}
	return ids
}

// holder reads NAME or NAMESPACE/NAME. A bare name is not known if the product is missing, and then nothing is rendered.
func (p *Planner) holder(secret, configMap string) (_ object.ID, known bool) {
	id := object.ID{Kind: object.Secret.Kind, Name: secret}
	if configMap != "" {
		id = object.ID{Kind: "ConfigMap", Name: configMap}
	}
	if namespace, name, qualified := strings.Cut(id.Name, "/"); qualified {
		id.Namespace = namespace
		id.Name = name
		return id, true
	}
	product, _ := p.Product()
	if product == nil {
		return id, false
	}
	id.Namespace = p.Entry.Namespace(product)
	return id, true
}
