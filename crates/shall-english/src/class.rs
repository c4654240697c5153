//! The classes of words and phrases. Each is a heading in `data/`, such as `== marker.if` for [`Class::MarkerIf`].

macro_rules! classes {
    ($($class:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Class {
            $($class),*
        }

        const ALL: &[(Class, &str)] = &[$((Class::$class, stringify!($class))),*];
    };
}

classes! {
    Modal ModalPermissive Be Have Do Negation Permitted Begin Cease Determiner QuantifierAll QuantifierAny
    QuantifierNone Pronoun MarkerIf MarkerWhen MarkerWhile MarkerUnless MarkerOnly MarkerUntil MarkerEven
    MarkerUnreadable MarkerNounWhen MarkerNounWhile MarkerNounUnless MarkerNounOnly MarkerWeakWhile MarkerWeakWhen
    Otherwise OtherValues ThisCase Afterwards Exception Restriction RefersBack Always And Or Then ThatIs Insists
    Ensures Impossible Lasts Happens IsThere Causes Adverb Immediately Regardless Purpose Agent Sending
    CompareGreater CompareLess CompareAtLeast CompareAtMost CompareEqual CompareNotEqual OrMore OrLess Range
    RangeOutside RangeTo RangeClosed ValueLead ValueTrail ValuePrevious ValueLastValid ValueMax ValueRounded Plus
    Minus Times Divided LesserOf GreaterOf SumOf DifferenceOf MagnitudeOf Tolerance Hysteresis Missing Unavailable
    Available StartUp StartUpClause Initially TimeWithin TimeLatest TimeAfter TimeAfterTrail TimeFor TimeAnchor
    TimeItself TimeOf FlashRate FlashPeriod FlashPer FlashRatio FlashDuty FlashEven FlashCount OtherConditions
    AreMet FlashingBegins Priority PriorityLead Reference Analogous Definitional Means Note NoteSentence Aside
    Restatement Restricting FieldCondition FieldTrigger FieldResponse ListAll ListAny ListActions Imperative Deleted
    Unspecified Preposition StepPerson StepCheck StepEnsure StepLook StepUntil StepWait StepPasses StepMore
    StepTimeout StepTimeoutWait StepTimeoutUntil StepInfinitive StepMessage StepSending StepStop StepStart
    StepStopped StepStarted StepTable Abbreviation Synonyms Opposites On Off InvalidLabel Healthy Generic Measured
    Commanded Implied Device Essential Undone Contrary Position Number Paraphrase
}

impl Class {
    /// The class that a heading stands for.
    pub(crate) fn headed(heading: &str) -> Option<Self> {
        let letters = heading.replace([' ', '.', '-'], "");
        ALL.iter().find(|(_, name)| name.eq_ignore_ascii_case(&letters)).map(|(class, _)| *class)
    }
}

/// A set of classes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Classes([u64; ALL.len().div_ceil(64)]);

impl Classes {
    pub(crate) const NONE: Self = Self([0; _]);

    pub(crate) const fn of(classes: &[Class]) -> Self {
        match classes {
            [] => Self::NONE,
            [first, rest @ ..] => Self::of(rest).with(*first),
        }
    }

    pub(crate) const fn with(mut self, class: Class) -> Self {
        self.0[class as usize / 64] |= 1 << (class as usize % 64);
        self
    }

    pub(crate) fn without(mut self, class: Class) -> Self {
        self.0[class as usize / 64] &= !(1 << (class as usize % 64));
        self
    }

    #[inline]
    pub(crate) fn has(&self, class: Class) -> bool {
        self.0[class as usize / 64] >> (class as usize % 64) & 1 == 1
    }

    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vocabulary::classed_sections;

    #[test]
    fn the_classes_are_the_headings_of_the_vocabulary() {
        let mut headed: Vec<_> = classed_sections().into_iter().map(|(heading, _)| Class::headed(heading)).collect();
        headed.dedup();
        assert_eq!(headed, ALL.iter().map(|(class, _)| Some(*class)).collect::<Vec<_>>());
    }
}
