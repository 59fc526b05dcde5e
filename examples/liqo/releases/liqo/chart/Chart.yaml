apiVersion: v2
name: liqo
description: A cut-down Liqo, with its controller manager alone
version: 0.1.0
