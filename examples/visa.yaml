# yaml-language-server: $schema=../schema/storyline.schema.json
#
# Three documents, checked in any order. The application is submitted once, after the last of them.
agent_name: Visa
key: visa-docs
name: Visa documents
graph:
  nodes:
    - node_key: collect
      type: parallel
      title: Gather the documents
      task: Say which documents are still needed, and let the applicant choose where to start.
      flags: { is_entry: true }
      parallel:
        branches:
          - { key: passport, label: Passport, to_node_key: p1 }
          - { key: bank, label: Bank statement, to_node_key: b1 }
          - { key: invite, label: Invitation letter, to_node_key: i1 }
      exits:
        # The join exit. The engine takes it when the last branch completes; no command can.
        - kind: ai
          label: all documents cleared
          to_node_key: submit

    - node_key: p1
      title: Passport
      task: Ask for the photo page and read the expiry date. It must be at least six months away.
      exits:
        # An exit back to the parallel node completes the branch.
        - kind: ai
          label: passport ok
          to_node_key: collect
          ai_criteria: The photo page is readable and the passport has six months or more left.
        - kind: ai
          label: passport expiring
          to_node_key: renew
          ai_criteria: The passport has expired, or has less than six months left.

    - node_key: renew
      title: Renew the passport
      task: Explain how to renew. The other documents can be handed in meanwhile.
      exits:
        - kind: ai
          label: passport renewed
          to_node_key: p1
          ai_criteria: The applicant now holds the new passport.

    - node_key: b1
      title: Bank statement
      task: Ask for statements of the last three months, and see that the money would pay for the stay.
      exits:
        - kind: ai
          label: bank ok
          to_node_key: collect
          ai_criteria: Three full months are shown, with enough money for the stay.
        # No target: it is recorded, and the branch stays open on this node.
        - kind: ai
          label: will send later
          ai_criteria: The applicant does not have the statement at hand and promises to send it.

    - node_key: i1
      title: Invitation letter
      task: Ask for the host's letter, and compare its name, address and dates with the travel plans.
      exits:
        - kind: ai
          label: invite ok
          to_node_key: collect
          ai_criteria: The letter names the host and covers the dates of travel.

    - node_key: submit
      title: Submit the application
      task: Send the three documents to the consulate, and tell the applicant that it is done.
      flags: { is_terminal: true }
