package plane

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// attachVolumes stands in for every CSI driver, and says that it has attached whatever it is asked to.
func (k *Kubelets) attachVolumes(ctx context.Context) {
	attachments := k.client.StorageV1().VolumeAttachments()
	for ; ctx.Err() == nil; time.Sleep(time.Second) {
		list, err := attachments.List(ctx, metav1.ListOptions{})
		if err != nil {
			continue
		}
		for _, attachment := range list.Items {
			if !attachment.Status.Attached {
				attachment.Status.Attached = true
				_, _ = attachments.UpdateStatus(ctx, &attachment, metav1.UpdateOptions{})
			}
		}
	}
}
