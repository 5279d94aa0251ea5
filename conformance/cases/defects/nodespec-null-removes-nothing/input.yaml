apiVersion: touchpaper/v1
kind: NodeSpec
settings: {kubernetes: {node-labels: {a: b}}}
pools: {one: {labels: {a: null}}}
