def spend(study, oracle, batch_size):
    """Use up the budget. Unlike `run`, it computes no summary, which most tests would not read."""
    budget = study.budget - len(study.trials)
    for spent in range(0, budget, batch_size):
        for trial in study.ask(min(batch_size, budget - spent)):
            study.tell(trial.id, oracle(**trial.params))
    return study
