package store

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"hopwise.dev/hopwise/pkg/api"
)

// secretsOf returns all the Secrets that an Installation names.
func secretsOf(installation *api.Installation) []string {
	return secretsIn(cmp.Or(installation.Status.Record, &api.RecordRef{}))
}

func secretsIn(ref *api.RecordRef) []string {
	return slices.Concat(ref.Installed, ref.Target, ref.Inventory, ref.Journal)
}

// Sweep deletes the Secrets that this file's saves have left behind, and any Secrets that earlier runs left. It first
// lists the Secrets and then reads the Installation. It deletes only listed Secrets that the Installation does not
// name, so a late request harms no later record.
func (f *File) Sweep(ctx context.Context) error {
	if f.unswept == 0 {
		return nil
	}
	own := recordLabel + "=" + f.Stored.Name
	listed, err := f.store.secretMetadata.List(ctx, metav1.ListOptions{LabelSelector: own})
	if err != nil {
		return fmt.Errorf("listing the record's Secrets: %w", err)
	}
	latest, err := f.store.Get(ctx, f.Stored.Name)
	if err != nil {
		return err
	}
	if latest == nil || !reflect.DeepEqual(latest.Status.Record, f.Stored.Status.Record) {
		return ErrOvertaken
	}
	named := secretsOf(latest)
	var old []string
	for _, secret := range listed.Items {
		if blob := secret.Labels[blobLabel]; blob != "" && !slices.Contains(named, secret.Name) {
			old = append(old, blob)
		}
	}
	if len(old) > 0 {
		selector := fmt.Sprintf("%s,%s in (%s)", own, blobLabel, strings.Join(old, ","))
		if err := f.store.secrets.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: selector}); err != nil {
			return fmt.Errorf("deleting the record's old Secrets: %w", err)
		}
	}
	f.unswept = 0
	return nil
}

// WatchDeletions calls deleted with each Secret of a record that is deleted, until ctx ends.
func (s *Store) WatchDeletions(ctx context.Context, deleted func(installation, secret string)) {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.LabelSelector = recordLabel
			return s.secretMetadata.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = recordLabel
			return s.secretMetadata.Watch(ctx, options)
		},
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: source, ObjectType: &metav1.PartialObjectMetadata{},
		Handler: cache.ResourceEventHandlerFuncs{DeleteFunc: func(item any) {
			if missed, ok := item.(cache.DeletedFinalStateUnknown); ok {
				item = missed.Obj
			}
			if secret, ok := item.(*metav1.PartialObjectMetadata); ok {
				deleted(secret.Labels[recordLabel], secret.Name)
			}
		}},
	})
	informer.RunWithContext(ctx)
}

// NoteDeleted notes that a Secret was deleted. If the record names the Secret, the next save writes that part again.
func (f *File) NoteDeleted(secret string) {
	if slices.Contains(secretsOf(f.Stored), secret) {
		f.lost[secret] = true
	}
}

// Incomplete reports whether the stored record lacks a part.
func (f *File) Incomplete() bool { return len(f.lost) > 0 }

// intact returns the Secrets of a part, or nil if one of them is gone.
func (f *File) intact(names []string) []string {
	if slices.ContainsFunc(names, func(name string) bool { return f.lost[name] }) {
		return nil
	}
	return names
}
