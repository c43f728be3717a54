# A family applies together. Start a session with data such as
#   { "purpose": "business", "travellers": { "anna": { "passport_expires": "2035-06-30" } } }
# Roles: "screening" is the service that runs background checks, and "officer" decides.
agent_name: Visa
key: family-visa
name: Family visa
graph:
  protected_data:
    screening: [screening, officer]
    funds_confirmed: [officer]
    decision: [] # Only an exit's `set` writes it.
  nodes:
    - node_key: collect
      title: Collect the family's documents
      type: parallel
      flags: { is_entry: true }
      parallel:
        branches:
          - { key: passport, label: Passport, to_node_key: check_passport, for_each: data.travellers }
          - {
              key: invitation,
              label: Invitation letter,
              to_node_key: check_invitation,
              when: "data.purpose == 'business'",
            }
          - { key: address, label: Proof of address, to_node_key: address }
          - { key: screening, label: Background check, to_node_key: screen, auto_enter: true }
      exits:
        - { key: collected, label: Everything is in, to_node_key: review }
        - {
            key: flagged,
            kind: rule,
            when: "data.screening == 'flagged'",
            to_node_key: refused,
            set: { decision: refused },
          }
        - { key: remind, kind: timeout, after: P3D }
        - { key: expire, kind: timeout, after: P14D, to_node_key: expired }
        - key: withdraw
          kind: ai
          ai_criteria: The family says that it no longer wants the visa.
          to_node_key: withdrawn
          leaves_fork: true

    - node_key: check_passport
      title: Check a passport
      task: Read this traveller's passport and record its expiry date as passport_expires.
      exits:
        - key: valid
          kind: ai
          ai_criteria: The passport is legible and belongs to this traveller.
          when: item.passport_expires >= now + duration('P6M')
          to_node_key: collect
        - key: renew
          kind: ai
          ai_criteria: The passport is damaged, or runs out within six months.
          to_node_key: renew_passport

    - node_key: renew_passport
      title: Wait for a new passport
      task: Explain how to renew the passport, and ask for the new one.
      exits:
        - { key: renewed, kind: ai, ai_criteria: The new passport has arrived., to_node_key: check_passport }
        - { key: later, kind: ai, ai_criteria: The traveller will send it later. }

    - node_key: check_invitation
      title: Check the invitation
      task: Confirm that the host company and the dates fit the trip.
      exits:
        - { key: accepted, kind: ai, ai_criteria: The letter names the host and covers the trip., to_node_key: collect }

    - node_key: address
      title: Any two proofs of address
      type: parallel
      parallel:
        needed: 2
        branches:
          - { key: lease, label: Lease, to_node_key: check_proof }
          - { key: bill, label: Utility bill, to_node_key: check_proof }
          - { key: tax, label: Tax notice, to_node_key: check_proof }
      exits:
        - { key: proven, to_node_key: collect }

    - node_key: check_proof
      title: Check a proof of address
      task: Confirm that the document is recent and shows the family's address.
      exits:
        - key: accepted
          kind: ai
          ai_criteria: It is under three months old and the address matches.
          to_node_key: address

    - node_key: screen
      title: Background check
      task: Nothing to ask of the family. The screening service sets `screening` to clear or flagged.
      exits:
        - { key: clear, kind: rule, when: "data.screening == 'clear'", to_node_key: collect }

    - node_key: review
      title: Officer's review
      task: Tell the family that an officer is reviewing the application.
      exits:
        # A flag can also come after the join.
        - {
            key: flagged,
            kind: rule,
            when: "data.screening == 'flagged'",
            to_node_key: refused,
            set: { decision: refused },
          }
        - {
            key: approve,
            roles: [officer],
            when: data.funds_confirmed,
            set: { decision: approved },
            to_node_key: approved,
          }
        - { key: refuse, roles: [officer], set: { decision: refused }, to_node_key: refused }
        - {
            key: redo_address,
            label: Ask for other proofs of address,
            roles: [officer],
            to_node_key: collect,
            redo: [address],
          }

    - node_key: approved
      title: Approved
      task: Send the visas.
      flags: { is_terminal: true }
    - node_key: refused
      title: Refused
      task: Send the decision and explain how to appeal.
      flags: { is_terminal: true, is_abort: true }
    - node_key: expired
      title: Expired
      task: Tell the family that the application has lapsed and can be started again.
      flags: { is_terminal: true, is_abort: true }
    - node_key: withdrawn
      title: Withdrawn
      task: Confirm the withdrawal.
      flags: { is_terminal: true, is_abort: true }
