package render

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// decrypter is what a rendering has learnt from SOPS files. It is safe for concurrent use.
type decrypter struct {
	mu sync.Mutex
	// plain holds the content of each file that was opened, by the file's name.
	plain map[string]sops.Plain
	// unseen names the files from which a document was left out, because it cannot be read offline.
	unseen []string
}

// read returns a file of the repository, decrypted if need be.
func (r *renderer) read(name string) ([]byte, error) {
	data, err := r.tree.Read(name)
	if err != nil {
		return nil, err
	}
	file, err := sops.Parse(name, data)
	if file == nil && err == nil && r.Installed.wasEncrypted(name) {
		err = sops.LeftDecrypted(name)
		if catalog.IsBlank(data) {
			err = fmt.Errorf("%s: it was encrypted, and is empty now, as a failed run of sops leaves a file; restore it, or remove it", name)
		}
	}
	if file == nil {
		return data, err
	}
	plain, err := r.open(file)
	return plain.Content, err
}

// wasEncrypted reports whether a component has read a file that SOPS had encrypted. The release may be nil.
func (r *Release) wasEncrypted(name string) bool {
	return r != nil && slices.ContainsFunc(r.Components, func(c Component) bool { return slices.Contains(c.Memo.Encrypted, name) })
}

// readChartFile decrypts nothing, as a chart may hold encrypted files for other tools. It refuses an encrypted
// values.yaml, because those values would reach the cluster as ciphertext.
func (r *renderer) readChartFile(name string) ([]byte, error) {
	data, err := r.tree.Read(name)
	if err != nil || path.Base(name) != "values.yaml" {
		return data, err
	}
	if file, _ := sops.Parse(name, data); file != nil {
		return nil, fmt.Errorf("%s: SOPS has encrypted it, and a chart's own files are not decrypted; "+
			"move it out of the chart, and list it in the entry's valuesFiles", name)
	}
	return data, nil
}

// open decrypts a SOPS file. If there is no cluster, it returns placeholders for the encrypted values.
func (r *renderer) open(file *sops.File) (plain sops.Plain, err error) {
	leftOut := 0
	if !r.decrypts() {
		plain, leftOut, err = file.Placeholders()
		err = cmp.Or(err, r.checkKeyService(file))
	} else if keys, missing := r.Live.Keys(); missing != nil {
		err = fmt.Errorf("%s: it is encrypted, and %w", file.Name, missing)
	} else {
		plain, err = file.Decrypt(keys)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.plain == nil {
		r.plain = map[string]sops.Plain{}
	}
	r.plain[file.Name] = plain
	if leftOut > 0 {
		r.unseen = append(r.unseen, file.Name)
	}
	return plain, err
}

func (r *renderer) decrypts() bool { return r.Live != nil && r.Live.Keys != nil }

// checkKeyService refuses a file that the cluster's agent could not open, as far as the cluster file tells.
func (r *renderer) checkKeyService(file *sops.File) error {
	hasService := r.Cluster.Decryption != nil && r.Cluster.Decryption.KeyService
	if hasService || r.Cluster.File == "" || !file.NeedsKeyService() {
		return nil
	}
	return fmt.Errorf("%s: only a cloud KMS or Vault can open it, and %s names no key service; "+
		"give the agent the value sopsImage, and the cluster file decryption: {keyService: true}, or add an age recipient",
		file.Name, r.Cluster.File)
}

// openSecrets decrypts each value of a Secret that is itself a SOPS file, as Flux does. It refuses any other ciphertext.
func (r *renderer) openSecrets(objects []*object.Object) error {
	for i, o := range objects {
		if o == nil || o.ID.GroupKind() != object.Secret {
			continue
		}
		content := o.Content()
		data, _ := content.Object["data"].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			file, _ := sops.ParseValue(key, []byte(secret.Decoded(data[key])))
			if file == nil {
				continue // It is refused below, if it has ciphertext.
			}
			file.Name = fmt.Sprintf("%s: the key %s of %s", o.Source, key, o.ID)
			plain, err := r.open(file)
			if err != nil {
				return err
			}
			data[key] = base64.StdEncoding.EncodeToString(plain.Content)
			if objects[i], err = object.New(content, o.Source); err != nil {
				return err
			}
		}
	}
	return refuseCiphertext(objects)
}

// refuseCiphertext refuses the objects that would give a program SOPS' ciphertext in place of a value.
func refuseCiphertext(objects []*object.Object) error {
	var errs []error
	for _, o := range objects {
		if o == nil || sops.ForOperator(o.ID.Kind) || o.ID.GroupKind() == object.CRD {
			continue
		}
		text := []byte(o.JSON)
		if o.ID.GroupKind() == object.Secret {
			text = fmt.Append(slices.Clip(text), secret.DataOf(o.Content().Object))
		}
		if sops.HasCiphertext(text) {
			errs = append(errs, fmt.Errorf("%s: %s holds a value that is still encrypted, and comes from no file that Hopwise decrypts; "+
				"put the secret in an encrypted values file, or the whole object in an encrypted manifest", o.Source, o.ID))
		}
	}
	return errors.Join(errs...)
}

// noteEncrypted lists in a new draft the SOPS files that it has read.
func (r *renderer) noteEncrypted(d *draft) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range d.Reads {
		if _, opened := r.plain[name]; opened {
			d.Memo.Encrypted = append(d.Memo.Encrypted, name)
		}
		if slices.Contains(r.unseen, name) {
			d.Memo.Warnings = append(d.Memo.Warnings,
				name+" has even its kind encrypted, so its objects are seen only in the cluster; "+
					"to have them reviewed, encrypt it with --encrypted-regex '^(data|stringData)$'")
		}
	}
}

// reopen decrypts the files of a component that is used again, so that a lost key
// shows now, and not when the cluster is rebuilt.
func (r *renderer) reopen(c Component) (err error) {
	for _, name := range c.Memo.Encrypted {
		_, fault := r.read(name)
		err = errors.Join(err, fault)
	}
	return err
}

func (r *renderer) decrypted() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.decrypts() {
		return nil
	}
	var texts []string
	for _, plain := range r.plain {
		texts = append(texts, plain.Secrets...)
	}
	return sorted(texts)
}
