# yaml-language-server: $schema=../schema/storyline.schema.json
#
# A fork inside a fork, with two ways out that are drawn on purpose: a withdrawal and an escalation.
agent_name: Mortgages
key: mortgage
name: Mortgage application
graph:
  nodes:
    - node_key: intake
      title: Take the application
      task: Ask for the property's address, its price and the amount to borrow.
      flags: { is_entry: true }
      exits:
        - kind: ai
          label: details given
          to_node_key: checks
          ai_criteria: The address, the price and the amount are all known.

    - node_key: checks
      type: parallel
      title: Underwriting checks
      parallel:
        branches:
          - { key: identity, label: Identity, to_node_key: identity }
          - { key: income, label: Income, to_node_key: income }
          - { key: property, label: Property, to_node_key: valuation }
      exits:
        - { label: checks passed, to_node_key: offer }
        # Open to the borrower at any time. It cancels every unfinished branch, the nested ones too.
        - kind: ai
          label: withdraw
          to_node_key: withdrawn
          leaves_fork: true
          ai_criteria: The borrower no longer wants the loan.

    - node_key: identity
      title: Identity
      task: Compare a photo ID with the name and date of birth on the application.
      exits:
        - kind: ai
          label: identity confirmed
          to_node_key: checks
          ai_criteria: The ID is current and matches the application.

    # Its branches have the addresses income/payslips and income/employer.
    - node_key: income
      type: parallel
      title: Proof of income
      parallel:
        branches:
          - { key: payslips, label: Payslips, to_node_key: payslips }
          - { key: employer, label: Employer's reference, to_node_key: employer }
      exits:
        # This join leads to the outer parallel node, so it completes the branch "income".
        - { label: income proven, to_node_key: checks }

    - node_key: payslips
      title: Payslips
      task: Collect the three latest payslips.
      exits:
        - kind: ai
          label: payslips ok
          to_node_key: income
          ai_criteria: Three payslips in a row show the declared salary.
        - kind: ai
          label: will send later
          ai_criteria: The borrower has yet to find the payslips.

    - node_key: employer
      title: Employer's reference
      task: Ask the employer to confirm the role, the salary and the start date.
      exits:
        - { label: employer confirmed, to_node_key: income }

    - node_key: valuation
      title: Valuation
      task: Book a surveyor and record the result.
      exits:
        - { label: value confirmed, to_node_key: checks }
        - { label: valued too low, to_node_key: renegotiate, leaves_fork: true }

    - node_key: renegotiate
      title: Agree a smaller loan
      task: Explain the valuation, and offer a loan that the property supports.
      exits:
        # Arriving at a parallel node from outside opens its fork afresh.
        - kind: ai
          label: new amount agreed
          to_node_key: checks
          ai_criteria: The borrower accepts a smaller loan.
        - kind: ai
          label: withdraw
          to_node_key: withdrawn
          ai_criteria: The borrower turns the smaller loan down.

    - node_key: offer
      title: Make the offer
      task: Send the mortgage offer, and say how long it stands.
      flags: { is_terminal: true }

    - node_key: withdrawn
      title: Close the application
      task: Confirm in writing that the application is closed.
      flags: { is_terminal: true, is_abort: true }
