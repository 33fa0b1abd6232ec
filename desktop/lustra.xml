<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="model/obj">
    <comment>Wavefront OBJ model</comment>
    <sub-class-of type="text/plain"/>
    <!-- Above the usual 50, since other types claim this extension too. -->
    <glob pattern="*.obj" weight="55"/>
  </mime-type>
  <mime-type type="model/gltf+json">
    <comment>glTF model</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.gltf"/>
  </mime-type>
  <mime-type type="model/gltf-binary">
    <comment>Binary glTF model</comment>
    <magic><match type="string" offset="0" value="glTF"/></magic>
    <glob pattern="*.glb"/>
  </mime-type>
</mime-info>
