agents:
  - name: acme-bot
    transcripts: ~/.acme-bot/sessions
    skills: [.agents/skills, ~/.agents/skills]
    loads_by_reading: true
