apiVersion: v2
name: db
description: A small database for the guides
version: 0.1.0
