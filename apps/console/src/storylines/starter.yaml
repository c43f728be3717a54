# Edit this, paste over it, or open a file. JSON works too.
agent_name: Support
key: open-account
name: Open an account
graph:
  nodes:
    - node_key: checks
      title: Check the customer
      type: parallel
      flags: { is_entry: true }
      parallel:
        branches:
          - { key: id, label: Identity, to_node_key: id }
          - { key: home, label: Address, to_node_key: home }
      exits:
        # The join: taken once every branch is complete.
        - { label: all checked, to_node_key: welcome }

    - node_key: id
      title: Check the ID
      task: Ask for a photo ID.
      exits:
        # An exit back to the fork completes the branch.
        - { label: id ok, to_node_key: checks }

    - node_key: home
      title: Check the address
      task: Ask for a recent bill.
      exits:
        - { label: address ok, to_node_key: checks }

    - node_key: welcome
      title: Welcome the customer
      flags: { is_terminal: true }
