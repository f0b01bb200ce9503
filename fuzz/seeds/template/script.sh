#!/bin/sh
echo {{ db.host | shell }} {{x}} ${HOME}
{{ "{{" }} v1.region }} {"a":{{{ b }}}}
