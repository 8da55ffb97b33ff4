package api

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (p *problems) mounts(c *v1.Container, volumes map[string]*v1.Volume, list *field.Path) {
	taken := map[string]bool{}
	deviceNames, devicePaths := map[string]bool{}, map[string]bool{}
	for _, device := range c.VolumeDevices {
		deviceNames[device.Name], devicePaths[device.DevicePath] = true, true
	}
	for i, mount := range c.VolumeMounts {
		at := list.Index(i)
		p.require(at.Child("name"), mount.Name != "")
		if volumes[mount.Name] == nil {
			p.add(field.NotFound(at.Child("name"), mount.Name))
		}
		p.require(at.Child("mountPath"), mount.MountPath != "")
		if taken[mount.MountPath] {
			p.add(field.Invalid(at.Child("mountPath"), mount.MountPath, "must be unique"))
		}
		taken[mount.MountPath] = true
		if deviceNames[mount.Name] {
			p.add(field.Invalid(at.Child("name"), mount.Name, "must not already exist in volumeDevices"))
		}
		if devicePaths[mount.MountPath] {
			p.add(field.Invalid(at.Child("mountPath"), mount.MountPath, "must not already exist as a path in volumeDevices"))
		}
		if mount.SubPath != "" {
			p.descendingPath(mount.SubPath, list.Child("subPath"))
		}
		if mount.SubPathExpr != "" {
			if mount.SubPath != "" {
				p.add(field.Invalid(at.Child("subPathExpr"), mount.SubPathExpr, "subPathExpr and subPath are mutually exclusive"))
			}
			p.descendingPath(mount.SubPathExpr, list.Child("subPathExpr"))
		}
		p.mountModes(mount, isPrivileged(c), list)
	}
}

func (p *problems) mountModes(mount v1.VolumeMount, privileged bool, list *field.Path) {
	if mode := mount.MountPropagation; mode != nil {
		at := list.Child("mountPropagation")
		oneOf(p, at, *mode, v1.MountPropagationBidirectional, v1.MountPropagationHostToContainer, v1.MountPropagationNone)
		if *mode == v1.MountPropagationBidirectional && !privileged {
			p.add(field.Forbidden(at, "Bidirectional mount propagation is available only to privileged containers"))
		}
	}
	if mode := mount.RecursiveReadOnly; mode != nil {
		at := list.Child("recursiveReadOnly")
		oneOf(p, at, *mode, v1.RecursiveReadOnlyDisabled, v1.RecursiveReadOnlyEnabled, v1.RecursiveReadOnlyIfPossible)
		if *mode == v1.RecursiveReadOnlyEnabled || *mode == v1.RecursiveReadOnlyIfPossible {
			p.forbidIf(!mount.ReadOnly, at, "may only be specified when readOnly is true")
			p.forbidIf(mount.MountPropagation != nil && *mount.MountPropagation != v1.MountPropagationNone, at,
				"may only be specified when mountPropagation is None or not specified")
		}
	}
}

func (p *problems) devices(c *v1.Container, volumes map[string]*v1.Volume, list *field.Path) {
	mountNames, mountPaths := map[string]bool{}, map[string]bool{}
	for _, mount := range c.VolumeMounts {
		mountNames[mount.Name], mountPaths[mount.MountPath] = true, true
	}
	for i, device := range c.VolumeDevices {
		name, place := list.Index(i).Child("name"), list.Index(i).Child("devicePath")
		p.require(name, device.Name != "")
		if volume := volumes[device.Name]; volume == nil {
			p.add(field.NotFound(name, device.Name))
		} else if volume.PersistentVolumeClaim == nil && volume.Ephemeral == nil {
			p.add(field.Invalid(name, device.Name, "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode"))
		}
		p.require(place, device.DevicePath != "")
		if mountNames[device.Name] {
			p.add(field.Invalid(name, device.Name, "must not already exist in volumeMounts"))
		}
		if mountPaths[device.DevicePath] {
			p.add(field.Invalid(place, device.DevicePath, "must not already exist as a path in volumeMounts"))
		}
	}
}
