//! Where an episode begins, if not with a deal.

use crate::{EnvError, Position, Record, Rules};

/// A game to go on with, which has been checked.
pub(crate) struct Start {
    pub(super) position: Position,
    pub(super) record: Record,
}

impl Start {
    pub(super) fn at(position: &Position, rules: Rules) -> Result<Self, EnvError> {
        check_rules(position.rules(), rules)?;
        Ok(Self { position: position.clone(), record: Record::new(position, Vec::new()) })
    }

    pub(crate) fn after(record: &Record, rules: Rules) -> Result<Self, EnvError> {
        check_rules(record.rules, rules)?;
        let position = record.play_through(|_, _| {})?;
        if position.is_over() {
            return Err(EnvError::GameOver);
        }
        // Others take the seats, so nobody has forfeited.
        let mut record = record.history().to_record();
        record.forfeits.clear();
        Ok(Self { position, record })
    }
}

fn check_rules(position: Rules, environment: Rules) -> Result<(), EnvError> {
    if position == environment {
        Ok(())
    } else {
        Err(EnvError::OtherRules { position, environment })
    }
}
