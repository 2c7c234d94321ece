tag: "1.9"
existingClaim: ""
