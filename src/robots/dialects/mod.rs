pub(super) mod google;
