package kubeapi

import (
	"encoding/json"
	"net/http"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubestep/kubestep/engine/model"
)

var accessReviews = model.Resource{
	GroupVersionKind: authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"), Plural: "selfsubjectaccessreviews",
}

// reviewAccess says yes: whoever reaches a lab is its administrator. Dashboards ask before they show anything.
func (x exchange) reviewAccess() error {
	if x.r.Method != http.MethodPost {
		return errMethod
	}
	if x.r.Header.Get("Impersonate-User") != "" {
		return notSimulated("authorization")
	}
	body, _, err := x.body()
	if err != nil {
		return err
	}
	var review authorizationv1.SelfSubjectAccessReview
	if err := json.Unmarshal(body, &review); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	review.SetGroupVersionKind(accessReviews.GroupVersionKind)
	review.Status = authorizationv1.SubjectAccessReviewStatus{Allowed: true}
	return x.reply(http.StatusCreated, review)
}
