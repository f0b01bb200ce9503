#!/bin/sh
cd "${HOME}"
echo '{"port":{"number":{{ server.port }}}}' > config.json
export PASSWORD={{ password | shell }} SOURCE={{source|json}}
echo {{ "{{" }} kept }} {{ server.port }}
