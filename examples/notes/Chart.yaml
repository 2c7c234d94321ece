apiVersion: v2
name: notes
description: A chart whose `existingClaim`, as in many, takes its own claim out of the render
version: 0.1.0
